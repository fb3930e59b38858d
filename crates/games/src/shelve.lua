-- Puts a game on one of a user's shelves, or takes it off.
--
-- Op     { id, user, shelf, present }
-- Reply  the game's `Row`
local games = require('games')
local players = require('players')
local write = require('write')

return write(function(op)
  local game = games.find(op.id)
  local player = players.get(op.id, op.user)

  if players.shelve(game, player, players.SETTABLE[op.shelf], op.present) then
    players.put(op.id, op.user, player)
    games.records:put(op.id, game)
  end
  return games.records:row(op.id, players.mark(player))
end)
