-- Copies a stretch of the partition's flushed keys, and leaves their TTLs alone.
--
-- Op     { cursor, limit }; about `limit` entries of a larger set or list are copied
-- Reply  { a `Stamp`, the next cursor, a `Sample` of each key }
local batch = require('batch')
local cache = require('cache')
local head = require('head')
local keys = require('keys')
local ranking = require('ranking')

local function sample(key, limit)
  local kind = redis.call('TYPE', key).ok
  if kind == 'zset' then
    -- A flush that is under way may yet catch it up and prune it.
    local list = not head.sealed and head.generation >= head.released and ranking.find(key)
    return list
      and { list = { floor = list.floor, size = list.size, entries = ranking.entries(key, 1, limit) } }
  elseif kind == 'hash' then
    local cursor, fields = unpack(redis.call('HSCAN', key, 0, 'COUNT', limit))
    local whole = cursor == '0' and redis.call('HGET', key, '') == cache.COMPLETE
    return { hash = { fields = fields, whole = whole } }
  end
end

return batch.each(function(op)
  local cursor, found = batch.scan(op.cursor, 50)
  local samples = {}
  for _, key in ipairs(found) do
    local copy = redis.call('PTTL', key) >= 0 and sample(key, op.limit)
    samples[#samples + 1] = copy and { keys.name(key), copy } or nil
  end
  return { head.stamp(), cursor, samples }
end)
