-- Drops a stretch of a list's flushed removals, and of its flushed members past the cap.
--
-- Op     a `ListRef`, then { prefix, skip }; `prefix` is that of the keys that pin its members, and
--        `skip` how many members earlier steps had to leave
-- Reply  the next step's `skip`, or nil at the end
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local moves = require('moves')
local parking = require('parking')
local ranking = require('ranking')

local STEP = 250

return moves.each(function(list, op)
  local from = ranking.index_below(list.key, ranking.BOTTOM)
  if from > ranking.CAP + 1 then
    from = ranking.CAP + 1
    local last_kept = ranking.entries(list.key, from - 1, 1)[1]
    if ranking.above(last_kept, list.floor) then
      list.floor = last_kept
      ranking.save(list)
    end
  end

  local members = redis.call('ZRANGE', list.key, from + op.skip, from + op.skip + STEP - 1, 'REV')
  local pinning, flushed = {}, {}
  for i, member in ipairs(members) do
    pinning[i] = op.prefix .. member
  end
  local held = batch.spread('SMISMEMBER', keys.held, pinning)
  local parked = batch.spread('HMGET', parking.lot(head.generation), pinning)
  local sealed = head.sealed and batch.spread('HMGET', parking.lot(head.sealed), pinning) or {}
  for i, pin in ipairs(batch.spread('HMGET', keys.pins, pinning)) do
    if (tonumber(pin) or 0) <= head.released and held[i] == 0 and not (parked[i] or sealed[i]) then
      flushed[#flushed + 1] = members[i]
    end
  end
  if flushed[1] then
    batch.locally('ZREM', list.key, unpack(flushed))
  end
  return #members == STEP and op.skip + STEP - #flushed or nil
end)
