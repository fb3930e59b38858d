-- Deletes a stretch of the partition's flushed data, which Postgres has.
--
-- Op     { cursor }
-- Reply  the next cursor
local batch = require('batch')
local keys = require('keys')

return batch.each(function(op)
  local cursor, found = unpack(redis.call('SCAN', op.cursor, 'MATCH', keys.partition .. '*', 'COUNT', 500))
  for _, key in ipairs(found) do
    -- A request ID has a TTL too, but only Redis has it.
    if key:sub(1, #keys.request) ~= keys.request and redis.call('PTTL', key) >= 0 then
      redis.call('DEL', key)
    end
  end
  return cursor
end)
