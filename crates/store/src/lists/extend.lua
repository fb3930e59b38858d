-- Adds a stretch from Postgres to a list and lowers its floor, if that leaves no hole and the list
-- is below its cap. Members that Redis knows, removed ones included, stay as they are.
--
-- Op     { stamp, list, after, entries, floor }
-- Reply  whether the list now reaches that floor
local batch = require('batch')
local cache = require('cache')
local head = require('head')
local ranking = require('ranking')

return batch.each(function(op)
  local floor, holder = ranking.floor(op.list)
  if not ranking.above(floor, op.floor) then
    return true
  elseif not head.still_at(op.stamp) or ranking.above(floor, op.after)
    or ranking.index_below(op.list, floor) > ranking.CAP then
    return false
  end
  local args = {}
  for i, entry in ipairs(op.entries) do
    args[2 * i - 1], args[2 * i] = string.format('%d', entry[1]), entry[2]
  end
  if args[1] then
    redis.call('ZADD', op.list, 'NX', unpack(args))
  end
  ranking.set_floor(op.list, op.floor, holder)
  cache.admit(op.list)
  return true
end)
