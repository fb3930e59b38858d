-- Deletes an erased user's article, and leaves it with no author and no words.
--
-- Op  { id, erased }
local articles = require('articles')
local call = require('call')
local write = require('write')

return write(function(op)
  local article = articles.records:get(op.id)
  if not article.deleted then
    articles.delete(op.id, article)
  end
  article.author, article.groups = '', {}
  articles.save(op.id, article, { title = '', link = '', has_text = false, update_time = call.now })
  articles.texts:put(op.id, { text = '' })
end)
