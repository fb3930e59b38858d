-- Tells what Redis has to say about a stretch of a list that Postgres gave.
--
-- Op     { list, after, take, members }
-- Reply  { a `Stamp`, Redis's own entries below `after`, whether Redis knows each member }
local batch = require('batch')
local head = require('head')
local parking = require('parking')
local ranking = require('ranking')

return batch.each(function(op)
  parking.claim(op.list)
  local known = {}
  for i, score in ipairs(batch.look_up('ZMSCORE', op.list, op.members)) do
    known[i] = score ~= false
  end
  local start = ranking.index_below(op.list, op.after)
  return { head.stamp(), ranking.entries(op.list, start, op.take), known }
end)
