-- Sets a user's rating of a game, or withdraws it.
--
-- Op     { game_id, user, stars }; nil to withdraw
-- Reply  the game's `Tally`
local games = require('games')
local players = require('players')
local ratings = require('ratings')
local write = require('write')

return write(function(op)
  local game = games.find(op.game_id)
  if op.stars then
    games.check_unlocked(game)
  end
  local player = players.get(op.game_id, op.user)

  if player.stars ~= op.stars then
    ratings.set(game, player, op.stars)
    games.records:put(op.game_id, game)
    players.put(op.game_id, op.user, player)
  end
  return ratings.tally(game)
end)
