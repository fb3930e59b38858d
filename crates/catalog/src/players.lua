-- What one user has on one game: a rating, and a time for each shelf that the game is on.
local call = require('call')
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
      put(SHELVES[field], user, time, true)
    end
  end
end)

local players = {
  -- The shelves that a user can set, each with its field in a player and its counter in a game.
  SETTABLE = {
    downloaded = { time = 'download_time', count = 'download_count' },
    tried = { time = 'trial_time', count = 'trial_count' },
    liked = { time = 'like_time', count = 'like_count' },
  },
}

-- Puts a game on a settable shelf or takes it off, and returns whether that changed anything. The
-- caller stores both.
function players.shelve(game, player, shelf, present)
  if present == (player[shelf.time] ~= nil) then
    return false
  end
  player[shelf.time] = present and call.now or nil
  game[shelf.count] = game[shelf.count] + (present and 1 or -1)
  return true
end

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
