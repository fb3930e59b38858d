-- Sets a user's vote on an article.
--
-- Op     { id, user, vote }; 1, -1, or nil to withdraw
-- Reply  { upvotes, downvotes, score }
local articles = require('articles')
local call = require('call')
local write = require('write')

local COUNTER = { [1] = 'upvotes', [-1] = 'downvotes' }

local function count(article, vote, step)
  if vote then
    article[COUNTER[vote]] = article[COUNTER[vote]] + step
  end
end

return write(function(op)
  local article = articles.live(op.id)
  if call.now >= article.vote_close_time then
    call.refuse('voting_closed')
  end
  local before = articles.votes:get(op.id, op.user)

  if before ~= op.vote then
    count(article, before, -1)
    count(article, op.vote, 1)
    articles.votes:put(op.id, op.user, op.vote)
    articles.save(op.id, article)
  end
  return { article.upvotes, article.downvotes, article.score }
end)
