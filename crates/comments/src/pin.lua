-- Pins or unpins a top-level comment.
--
-- Op     { game_id, id, user, pinned }
-- Reply  the comment's `Row`
local call = require('call')
local games = require('games')
local reviews = require('reviews')
local write = require('write')

local MAX_PINS = 3

return write(function(op)
  local game, comment = games.find(op.game_id), reviews.find(op)
  if comment.parent_id then
    call.refuse('pin_on_reply')
  elseif op.pinned and not comment.pinned and game.pinned_count >= MAX_PINS then
    call.refuse('too_many_pins')
  end
  local row = reviews.threads.row(op.id, op.user)

  if op.pinned ~= comment.pinned then
    comment.pinned = op.pinned
    game.pinned_count = game.pinned_count + (op.pinned and 1 or -1)
    reviews.threads.save(op.id, comment)
    games.records:put(op.game_id, game)
  end
  return row
end)
