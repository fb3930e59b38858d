-- Adds views to a game's popularity.
--
-- Op     { id, user, count, most, request_id }
-- Reply  the popularity
local call = require('call')
local games = require('games')
local requests = require('requests')
local write = require('write')

return write(function(op)
  local request = requests.key('view', op.id, op.user, op.request_id)
  local first = requests.recall(request)
  if first then
    return first
  end
  local game = games.find(op.id)
  if game.popularity + op.count > op.most then
    call.refuse('too_many_views')
  end

  game.popularity = game.popularity + op.count
  games.records:put(op.id, game)
  requests.remember(request, game.popularity)
  return game.popularity
end)
