-- Puts a game on one of a user's shelves, or takes it off.
--
-- Op     { id, user, shelf, present }
-- Reply  the game's `Row`
local call = require('call')
local games = require('games')
local players = require('players')
local write = require('write')

local SHELVES = {
  downloaded = { time = 'download_time', count = 'download_count' },
  tried = { time = 'trial_time', count = 'trial_count' },
  liked = { time = 'like_time', count = 'like_count' },
}

return write(function(op)
  local game = games.find(op.id)
  local player = players.get(op.id, op.user)

  local shelf = SHELVES[op.shelf]
  if op.present ~= (player[shelf.time] ~= nil) then
    player[shelf.time] = op.present and call.now or nil
    game[shelf.count] = game[shelf.count] + (op.present and 1 or -1)
    players.put(op.id, op.user, player)
    games.records:put(op.id, game)
  end
  return games.records:row(op.id, players.mark(player))
end)
