-- What reading and filling share: the lifetime of flushed data, and the form of a record.
local batch = require('batch')
local keys = require('keys')
local parking = require('parking')

local cache = {
  -- The header of a set of marks that is all in Redis. Any other header is '>' and the last user
  -- that it is loaded up to.
  COMPLETE = '*',
}

-- Lets a key that is in use stay. Renewing is a write to disk, so it waits for half of the TTL.
function cache.keep(key)
  local left = redis.call('PTTL', key)
  if left >= 0 and left < batch.cache_ttl / 2 then
    redis.call('PEXPIRE', key, batch.cache_ttl)
  end
end

-- Gives a key that was filled from Postgres its TTL, unless it has one or is pinned.
function cache.admit(key)
  if not redis.call('HGET', keys.pins, key) then
    redis.call('PEXPIRE', key, batch.ttl_in_use(), 'NX')
  end
end

-- A record as a `Stored`: its state and content, or as much of them as Redis has.
function cache.record(key)
  local parts = redis.call('HMGET', key, 'state', 'content')
  if not parts[1] and parking.claim(key) then
    return cache.record(key)
  end
  return { parts[1] or nil, parts[2] or nil }
end

return cache
