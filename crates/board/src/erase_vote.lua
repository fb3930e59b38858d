-- Withdraws an erased user's vote, even from an article that is closed or deleted.
--
-- Op  { id, erased }
local articles = require('articles')
local write = require('write')

return write(function(op)
  articles.vote(op.id, articles.records:get(op.id), op.erased, nil)
end)
