-- Reads a stretch of a list, with the records that a page of it needs.
--
-- Op     a `ListRef`, then { owner, after, skip, take, prefix, known }; `prefix` is that of the
--        members' records, if they are wanted, and `known` is { stamp, ids } for those that the
--        caller has. With nothing known, it renews the TTL of what it reads.
-- Reply  a `Slice`, or nil if nothing has been written since the known stamp
local cache = require('cache')
local head = require('head')
local moves = require('moves')
local ranking = require('ranking')

local function with_records(op, slice, known)
  local has = {}
  for _, id in ipairs(known and known.ids or {}) do
    has[id] = true
  end
  -- The record under `key`, unless the caller's copy is current.
  local function read(key, is_known)
    if not known then
      cache.keep(key)
    end
    local version = is_known and tonumber(redis.call('HGET', key, 'version'))
    if not version or version > known.stamp.sequence then
      return cache.record(key)
    end
  end

  slice.owner = op.owner and read(op.owner, known)
  -- The last entry only tells whether there is a next page.
  for i = 1, op.prefix and math.min(#slice.entries, op.take - 1) or 0 do
    local id = slice.entries[i][2]
    local record = read(op.prefix .. id, has[id])
    slice.records[#slice.records + 1] = record and { id, record }
  end
  return slice
end

return moves.each(function(list, op)
  local known = op.known and op.known.stamp.epoch == head.epoch and op.known
  if known and known.stamp.sequence == head.sequence then
    return nil
  elseif not known then
    cache.keep(list.key)
  end

  local floor, first = list.floor, list.holder and 1 or 0
  local start = op.after and ranking.index_below(list.key, op.after) or first
  local entries = ranking.entries(list.key, start + op.skip, op.take)
  local slice = { stamp = head.stamp(), size = list.size, entries = entries, records = {} }

  local reached = entries[op.take] or ranking.BOTTOM
  if ranking.above(floor, reached) then
    slice.shortfall = {
      floor = floor,
      sure = math.max(ranking.index_below(list.key, floor) - start, 0),
      held = ranking.index_below(list.key, ranking.BOTTOM) - first,
    }
  end
  return with_records(op, slice, known)
end)
