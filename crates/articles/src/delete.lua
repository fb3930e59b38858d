-- Deletes an article, which takes it out of its groups.
--
-- Op  { id, user, moderator }
local articles = require('articles')
local groups = require('groups')
local write = require('write')

return write(function(op)
  local article = articles.owned(op.id, op.user, op.moderator)
  groups.need(article.groups)

  article.deleted = true
  articles.save(op.id, article)
  groups.count(article.groups, -1)
end)
