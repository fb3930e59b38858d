-- Deletes a comment with its replies, or one reply. The rating stays unless it is voided.
--
-- Op  { game_id, id, user, moderator, void_rating }
local call = require('call')
local reviews = require('reviews')
local write = require('write')

return write(function(op)
  local comment = reviews.find(op)
  if comment.author ~= op.user and not op.moderator then
    call.refuse('not_author')
  end
  reviews.delete(op.id, comment, op.void_rating)
end)
