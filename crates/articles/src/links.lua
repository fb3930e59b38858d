-- Finds the open article with a link.
--
-- Links are filed by the period in which their article's voting closes. So only the next few
-- periods are ever asked, a link that is new needs no query, and past periods leave Redis.
local articles = require('articles')
local call = require('call')
local keys = require('keys')
local marks = require('marks')

local PERIOD = 28 * 86400 * 1000000
-- With a vote window of more than a year, a link is free again after about a year.
local MAX_AHEAD = 13 * PERIOD

local kind = marks.kind(keys.links)

local function period(time)
  return math.floor(math.min(time, call.now + MAX_AHEAD) / PERIOD)
end

local links = {}

-- The ID of a live article with this link whose voting closes between now and `latest`. May miss.
function links.find_open(hash, latest)
  for number = period(call.now), period(latest) do
    local id = kind:get(keys.number(number), hash)
    local article = id and articles.records:get(keys.number(id))
    if article and not article.deleted and call.now < article.vote_close_time then
      return id
    end
  end
end

-- Files an open article's link. `find_open` must have found none.
function links.add(hash, id, vote_close_time)
  kind:put(keys.number(period(vote_close_time)), hash, id)
end

return links
