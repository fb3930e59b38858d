-- Drops a stretch of a list's flushed removals, and of its flushed members past the cap.
--
-- Op     { list, prefix, skip }; `prefix` is that of the keys that pin its members, and `skip` how
--        many members earlier steps had to leave
-- Reply  the next step's `skip`, or nil at the end
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local parking = require('parking')
local ranking = require('ranking')

local STEP = 250

return batch.each(function(op)
  local floor, holder = ranking.floor(op.list)
  local from = ranking.index_below(op.list, ranking.BOTTOM)
  if from > ranking.CAP + 1 then
    from = ranking.CAP + 1
    local last_kept = ranking.entries(op.list, from - 1, 1)[1]
    if ranking.above(last_kept, floor) then
      ranking.set_floor(op.list, last_kept, holder)
    end
  end

  local members = redis.call('ZRANGE', op.list, from + op.skip, from + op.skip + STEP - 1, 'REV')
  local pinning, unflushed, flushed = {}, {}, {}
  for i, member in ipairs(members) do
    pinning[i] = op.prefix .. member
  end
  if members[1] then
    for _, hash in ipairs({ keys.held, unpack(parking.LOTS) }) do
      for i, found in ipairs(redis.call('HMGET', hash, unpack(pinning))) do
        unflushed[i] = unflushed[i] or found
      end
    end
    for i, pin in ipairs(redis.call('HMGET', keys.pins, unpack(pinning))) do
      if (tonumber(pin) or 0) <= head.released and not unflushed[i] then
        flushed[#flushed + 1] = members[i]
      end
    end
  end
  if flushed[1] then
    redis.call('ZREM', op.list, unpack(flushed))
  end
  return #members == STEP and op.skip + STEP - #flushed or nil
end)
