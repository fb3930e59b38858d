-- Edits a comment's text and stars. What is nil stays, and stars also rate the game.
--
-- Op     { game_id, id, user, text, stars }
-- Reply  the comment's `Row`
local call = require('call')
local games = require('games')
local players = require('players')
local ratings = require('ratings')
local reviews = require('reviews')
local write = require('write')

local threads = reviews.threads

return write(function(op)
  local game, comment = games.find(op.game_id), reviews.find(op)
  if comment.author ~= op.user then
    call.refuse('not_author')
  elseif op.stars and comment.parent_id then
    call.refuse('stars_on_reply')
  end
  games.check_unlocked(game)
  local player = op.stars and players.get(op.game_id, op.user)
  local row = threads.row(op.id, op.user)

  local words = row.content
  local text, stars = op.text or words.text, op.stars or comment.stars
  if player and (stars ~= comment.stars or stars ~= player.stars) then
    reviews.count_stars(game, comment.stars, -1)
    reviews.count_stars(game, stars, 1)
    ratings.set(game, player, stars)
    reviews.save(comment, game, player)
  end
  if text ~= words.text or stars ~= comment.stars then
    words.text, words.update_time, comment.stars = text, call.now, stars
    threads.save(op.id, comment, words)
  end
  return row
end)
