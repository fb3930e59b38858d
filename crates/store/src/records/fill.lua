-- Installs a record from Postgres, unless Redis has it or may have had a newer one.
--
-- Op     { stamp, key, state, content }; no state for a record that does not exist
-- Reply  whether the stamp still holds
local batch = require('batch')
local head = require('head')
local parking = require('parking')

local function packed(part)
  return part and cmsgpack.pack(part) or ''
end

return batch.each(function(op)
  if not head.still_at(op.stamp) then
    return false
  end
  parking.claim(op.key)
  local state, content = unpack(redis.call('HMGET', op.key, 'state', 'content'))
  if not state then
    -- Its last change was released, so it is no later than this version.
    redis.call('HSET', op.key, 'version', head.released, 'state', packed(op.state),
      'content', packed(op.content))
    redis.call('PEXPIRE', op.key, batch.cache_ttl)
  elseif not content then
    redis.call('HSET', op.key, 'content', packed(op.content))
  end
  return true
end)
