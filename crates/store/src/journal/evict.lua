-- Deletes a stretch of the partition's flushed data, which Postgres has.
--
-- Op     { cursor }
-- Reply  the next cursor
local batch = require('batch')

return batch.each(function(op)
  local cursor, found = batch.scan(op.cursor, 500)
  for _, key in ipairs(found) do
    -- Request IDs, quotas, blocks and turns have a TTL too, but only Redis has them. They are strings.
    if redis.call('PTTL', key) >= 0 and redis.call('TYPE', key).ok ~= 'string' then
      redis.call('DEL', key)
    end
  end
  return cursor
end)
