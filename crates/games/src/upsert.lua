-- Creates a game or changes it. What is nil stays, and the popularity only rises.
--
-- Op     { id, user, title, recommend_weight, comments_locked, popularity }
-- Reply  { the game's `Row`, whether anything changed }
local games = require('games')
local players = require('players')
local write = require('write')

return write(function(op)
  local game = games.records:get(op.id)
  local player = game and op.user and players.get(op.id, op.user) or {}
  local title = game and games.records:content(op.id).title

  if not game then
    game = games.blank()
    players.start(op.id)
  end
  local new_title = op.title or title or ''
  local changed = new_title ~= title
  op.popularity = math.max(op.popularity, game.popularity)
  for _, field in ipairs({ 'recommend_weight', 'comments_locked', 'popularity' }) do
    if op[field] ~= nil and op[field] ~= game[field] then
      game[field], changed = op[field], true
    end
  end
  if changed then
    games.records:put(op.id, game, { title = new_title })
  end
  return { games.records:row(op.id, players.mark(player)), changed }
end)
