-- Tells what Redis has to say about a stretch of a list that Postgres gave.
--
-- Op     a `ListRef`, then { after, take, members }
-- Reply  { a `Stamp`, Redis's own entries below `after`, whether Redis knows each member }
local batch = require('batch')
local head = require('head')
local moves = require('moves')
local ranking = require('ranking')

return moves.each(function(list, op)
  local known = {}
  for i, score in ipairs(batch.spread('ZMSCORE', list.key, op.members)) do
    known[i] = score ~= false
  end
  local start = ranking.index_below(list.key, op.after)
  return { head.stamp(), ranking.entries(list.key, start, op.take), known }
end)
