-- Hands out IDs, in journal order, from the blocks that the partition has leased.
local call = require('call')
local keys = require('keys')

local ids = {}
local next_id, last_id, first_minted
local spare_taken = false

local function take_spare()
  local first, last = unpack(redis.call('HMGET', keys.head, 'spare_first', 'spare_last'))
  if spare_taken or not first then
    call.miss('ids')
  end
  next_id, last_id, spare_taken = tonumber(first), tonumber(last), true
end

-- A new ID. This may miss and counts as a change, so it goes between the checks and the changes.
function ids.mint()
  if not next_id then
    local lease = redis.call('HMGET', keys.head, 'next_id', 'last_id')
    next_id, last_id = tonumber(lease[1]) or 1, tonumber(lease[2]) or 0
  end
  if next_id > last_id then
    take_spare()
  end
  call.changed = true
  first_minted = first_minted or next_id
  next_id = next_id + 1
  return next_id - 1
end

-- Returns the first and last ID handed out, or nil.
function ids.commit()
  if not first_minted then
    return nil
  end
  redis.call('HSET', keys.head, 'next_id', next_id, 'last_id', last_id)
  if spare_taken then
    redis.call('HDEL', keys.head, 'spare_first', 'spare_last')
  end
  return { first_minted, next_id - 1 }
end

return ids
