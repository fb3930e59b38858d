-- Sets whether a user likes a comment.
--
-- Op     { game_id, id, user, liked }
-- Reply  the comment's likes
local reviews = require('reviews')
local write = require('write')

return write(function(op)
  local comment = reviews.find(op)
  reviews.threads.set_liked(op.id, comment, op.user, op.liked)
  return comment.like_count
end)
