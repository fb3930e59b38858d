-- Deletes an article.
--
-- Op  { id, user, moderator }
local articles = require('articles')
local write = require('write')

return write(function(op)
  articles.delete(op.id, articles.owned(op.id, op.user, op.moderator))
end)
