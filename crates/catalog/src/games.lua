-- Games, and the charts that they are in.
local call = require('call')
local keys = require('keys')
local records = require('records')

local function place(game, put)
  put(keys.popular, '', game.popularity, true)
  if game.recommend_weight > 0 then
    put(keys.recommended, '', game.recommend_weight, true)
  end
  if game.rating_rank then
    put(keys.top_rated, '', game.rating_rank, true)
  end
end

local games = { records = records.kind(keys.game, place) }

-- The state of a game that nothing has happened to.
function games.blank()
  return {
    recommend_weight = 0,
    comments_locked = false,
    popularity = 0,
    download_count = 0,
    trial_count = 0,
    like_count = 0,
    comment_count = 0,
    pinned_count = 0,
    starred_comment_counts = { 0, 0, 0, 0, 0 },
    star_counts = { 0, 0, 0, 0, 0 },
    recent_ratings = {},
  }
end

-- A game's state. Refuses if there is none.
function games.find(id)
  return games.records:get(id) or call.refuse('game_not_found')
end

-- Refuses if the game takes no new comment, edit or rating.
function games.check_unlocked(game)
  if game.comments_locked then
    call.refuse('comments_locked')
  end
end

return games
