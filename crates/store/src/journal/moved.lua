-- Finds the lists that Redis has, among those that a stretch of the sealed logs moved something in.
--
-- Op     { cut, from, logs }
-- Reply  a `Walked`
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local logs = require('logs')

return batch.each(function(op)
  local moved, is_noted = {}, {}
  local next_place = logs.walk_sealed(op, true, function(_, name)
    if not is_noted[name] then
      moved[#moved + 1], is_noted[name] = keys.partition .. name, true
    end
  end)

  -- Hardly any exist, so they are asked about in groups.
  local lists = {}
  for from = 1, #moved, 16 do
    local to = math.min(from + 15, #moved)
    for i = from, redis.call('EXISTS', unpack(moved, from, to)) > 0 and to or 0 do
      lists[#lists + 1] = redis.call('EXISTS', moved[i]) == 1 and keys.name(moved[i]) or nil
    end
  end
  batch.locally('HSET', keys.head, 'flushing', head.clock())
  return { lists = lists, next = next_place }
end)
