-- Installs a record from Postgres, unless Redis has it or may have had a newer one.
--
-- Op     { stamp, key }, then { state, content }; both are empty if there is no such record
-- Reply  whether the stamp still holds
local batch = require('batch')
local head = require('head')
local parking = require('parking')

return batch.each(function(op, loaded)
  if not head.still_at(op.stamp) then
    return false
  end
  parking.claim(op.key)
  local state, content = unpack(redis.call('HMGET', op.key, 'state', 'content'))
  if not state then
    -- Its last change was released, so it is no later than this version.
    redis.call('HSET', op.key, 'version', head.released, 'state', loaded[1], 'content', loaded[2])
    redis.call('PEXPIRE', op.key, batch.ttl_in_use())
  elseif not content then
    redis.call('HSET', op.key, 'content', loaded[2])
  end
  return true
end)
