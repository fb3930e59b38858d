-- Drops an erased user's rating of a game, and takes the game off their shelves. Their comments
-- have gone before, and with them the reviewed shelf.
--
-- Op  { id, erased }
local games = require('games')
local players = require('players')
local ratings = require('ratings')
local write = require('write')

return write(function(op)
  local game = games.find(op.id)
  local player = players.get(op.id, op.erased)

  ratings.set(game, player, nil)
  for _, shelf in pairs(players.SETTABLE) do
    players.shelve(game, player, shelf, false)
  end
  players.put(op.id, op.erased, player)
  games.records:put(op.id, game)
end)
