-- Adds a stretch from Postgres to a list and lowers its floor, if that leaves no hole and the list
-- is below its cap. Members that Redis knows, removed ones included, stay as they are.
--
-- Op     a `ListRef`, then { stamp, after, entries, floor }
-- Reply  whether the list now reaches that floor
local batch = require('batch')
local head = require('head')
local moves = require('moves')
local ranking = require('ranking')

return moves.each(function(list, op)
  if not ranking.above(list.floor, op.floor) then
    return true
  elseif not head.still_at(op.stamp) or ranking.above(list.floor, op.after)
    or ranking.index_below(list.key, list.floor) > ranking.CAP then
    return false
  end
  local args = {}
  for i, entry in ipairs(op.entries) do
    args[2 * i - 1], args[2 * i] = string.format('%d', entry[1]), entry[2]
  end
  if args[1] then
    batch.locally('ZADD', list.key, 'NX', unpack(args))
  end
  list.floor = op.floor
  ranking.save(list)
  return true
end)
