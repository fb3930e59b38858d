-- Keeps a game's rating in step with its players' stars.
local call = require('call')

local DAY = 86400 * 1000000
local RECENT_DAYS = 30

-- Counts a rating given at `time` in or out. `recent_ratings` has { day, ratings, their stars }
-- for the recent days that have any, oldest first. Readers pick the days that are recent to them.
local function count(game, stars, time, step)
  game.star_counts[stars] = game.star_counts[stars] + step

  local day, days = math.floor(time / DAY), game.recent_ratings
  local at = #days
  while at > 0 and days[at][1] > day do
    at = at - 1
  end
  if at > 0 and days[at][1] == day then
    days[at] = { day, days[at][2] + step, days[at][3] + step * stars }
  elseif step > 0 then
    table.insert(days, at + 1, { day, 1, stars })
  end
  while days[1] and days[1][1] <= math.floor(call.now / DAY) - RECENT_DAYS do
    table.remove(days, 1)
  end
end

-- Ten imagined three-star ratings keep one real five-star rating from topping the chart.
local function rank(star_counts)
  local ratings, total = 0, 0
  for stars, n in ipairs(star_counts) do
    ratings, total = ratings + n, total + stars * n
  end
  return ratings > 0 and math.floor((total + 30) / (ratings + 10) * 1e15) or nil
end

local ratings = {}

-- Replaces a player's rating with one given at `time`, or now, or with none. The caller stores both.
function ratings.set(game, player, stars, time)
  if player.stars then
    count(game, player.stars, player.rate_time, -1)
  end
  player.stars, player.rate_time = stars, stars and (time or call.now)
  if stars then
    count(game, stars, player.rate_time, 1)
  end
  game.rating_rank = rank(game.star_counts)
end

-- What a game's `Rating` is made from: a `Tally`.
function ratings.tally(game)
  return { game.star_counts, game.recent_ratings, game.comment_count }
end

return ratings
