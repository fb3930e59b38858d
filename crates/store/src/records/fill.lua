-- Installs a record from Postgres, unless Redis has it or may have had a newer one.
--
-- Op     { stamp, key, state, content }; no state for a record that does not exist
-- Reply  whether the stamp still holds
local batch = require('batch')
local cache = require('cache')
local head = require('head')

local function packed(part)
  return part and cmsgpack.pack(part) or ''
end

return batch.each(function(op)
  if not head.still_at(op.stamp) then
    return false
  end
  if redis.call('HSETNX', op.key, 'content', packed(op.content)) == 1 then
    -- Its last change was released, so it is no later than this version.
    redis.call('HSETNX', op.key, 'version', head.released)
    redis.call('HSETNX', op.key, 'state', packed(op.state))
    cache.admit(op.key)
  end
  return true
end)
