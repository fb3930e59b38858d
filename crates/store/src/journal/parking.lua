-- Imported records that wait for a key.
--
-- Hardly any of them is read before the next flush. Creating, pinning, releasing and expiring a key
-- for each would be much of an import's cost. So they are parked in one hash for each generation,
-- which a flush drops whole. Whoever finds a record missing, or is about to load it, claims it first.
local head = require('head')
local keys = require('keys')

local parking = {}

function parking.lot(generation)
  return keys.of_generation(keys.parked, generation)
end

-- A claimed key is pinned to the position at which its lot would have been dropped.
local function claim_from(generation, key, due)
  local lot = parking.lot(generation)
  local fields = redis.call('HGET', lot, key)
  if fields then
    redis.call('HSET', key, unpack(cmsgpack.unpack(fields)))
    redis.call('HDEL', lot, key)
    redis.call('HSET', keys.pins, key, due)
  end
  return fields ~= false
end

-- Gives a parked record its key. Returns whether there was one.
function parking.claim(key)
  return claim_from(head.generation, key, head.sequence)
    or head.sealed ~= nil and claim_from(head.sealed, key, head.generation)
end

return parking
