-- Deletes a comment with its replies, or one reply. The rating stays unless it is voided.
--
-- Op  { game_id, id, user, moderator, void_rating }
local call = require('call')
local players = require('players')
local ratings = require('ratings')
local reviews = require('reviews')
local write = require('write')

local threads = reviews.threads

return write(function(op)
  local game, comment, top, top_id = reviews.find(op)
  if comment.author ~= op.user and not op.moderator then
    call.refuse('not_author')
  end
  local count_reply = comment.parent_id and threads.reply_counter(top_id, top, comment.author)
  local player = (op.void_rating or not count_reply) and players.get(op.game_id, comment.author)

  comment.deleted = true
  threads.save(op.id, comment)
  if count_reply then
    count_reply(-1)
  else
    reviews.count(game, player, comment, -1)
  end
  if op.void_rating then
    ratings.set(game, player, nil)
  end
  if player then
    reviews.save(comment, game, player)
  end
end)
