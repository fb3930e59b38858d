-- Sets a user's vote on an article.
--
-- Op     { id, user, vote }; 1, -1, or nil to withdraw
-- Reply  { upvotes, downvotes, score }
local articles = require('articles')
local call = require('call')
local write = require('write')

return write(function(op)
  local article = articles.live(op.id)
  if call.now >= article.vote_close_time then
    call.refuse('voting_closed')
  end
  articles.vote(op.id, article, op.user, op.vote)
  return { article.upvotes, article.downvotes, article.score }
end)
