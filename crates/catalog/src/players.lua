-- What one user has on one game: a rating, and a time for each shelf that the game is on.
local keys = require('keys')
local marks = require('marks')

local SHELVES = {
  download_time = keys.downloaded,
  trial_time = keys.tried,
  like_time = keys.liked,
  review_time = keys.reviewed,
}

local kind = marks.kind(keys.players, function(player, put, user)
  for field, time in pairs(player) do
    if SHELVES[field] then
      put(SHELVES[field] .. user, time, true)
    end
  end
end)

local players = {}

-- Starts a new game's empty set of players.
function players.start(game_id)
  kind:start(game_id)
end

-- A `Player`, empty if the user has nothing on the game. May miss.
function players.get(game_id, user)
  return kind:get(game_id, user) or {}
end

-- The player as a mark: nil if it is empty.
function players.mark(player)
  return next(player) and player
end

function players.put(game_id, user, player)
  kind:put(game_id, user, players.mark(player))
end

return players
