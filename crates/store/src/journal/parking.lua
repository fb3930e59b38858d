-- Changes that wait for a key which Redis does not have.
--
-- Most lists that a write moves something in, such as its author's, are not read before the next
-- flush. Creating, pinning, releasing and expiring a key for each would be most of the write's
-- cost. So the commands for such a key are parked in one hash, which a flush drops whole.
--
-- A key never exists while something is parked for it. So whoever finds a list, a size or a record
-- missing, or is about to create one, claims it first.
local head = require('head')
local keys = require('keys')

-- The hashes that may have something parked, the older first.
local LOTS = head.sealed and { keys.sealed, keys.parked } or { keys.parked }

local parking = { LOTS = LOTS }

-- A command is its name and the arguments that follow its key.
function parking.run(key, command)
  redis.call(command[1], key, unpack(command, 2))
end

-- Runs the commands that are parked for `key`, and pins it. Returns whether there were any.
function parking.claim(key)
  local claimed = false
  for _, lot in ipairs(LOTS) do
    local parked = redis.call('HGET', lot, key)
    if parked then
      for _, command in ipairs({ cmsgpack.unpack(parked) }) do
        parking.run(key, command)
      end
      redis.call('HDEL', lot, key)
      -- The flush that would have dropped these commands must release the key instead.
      redis.call('HSET', keys.pins, key, lot == keys.sealed and head.sealed or head.sequence)
      claimed = true
    end
  end
  return claimed
end

return parking
