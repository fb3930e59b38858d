-- Creates a game or changes it. What is nil stays.
--
-- Op     { id, user, title, recommend_weight, comments_locked }
-- Reply  the game's `Row`
local games = require('games')
local players = require('players')
local write = require('write')

return write(function(op)
  local game = games.records:get(op.id)
  local player = game and players.get(op.id, op.user) or {}
  local content = op.title and { title = op.title }

  if not game then
    game, content = games.blank(), content or { title = '' }
    players.start(op.id)
  end
  game.recommend_weight = op.recommend_weight or game.recommend_weight
  if op.comments_locked ~= nil then
    game.comments_locked = op.comments_locked
  end
  games.records:put(op.id, game, content)
  return games.records:row(op.id, players.mark(player))
end)
