-- Unpins a stretch of the keys that have not changed since the last flush's cut.
--
-- Op     { cursor, ttl, lists }; `lists` is true for the name of each family of lists
-- Reply  { the next cursor, the names of the lists among all those keys that need pruning }
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local ranking = require('ranking')

local held_ids = redis.call('HVALS', keys.held)

-- Whether Redis alone has the truth about `key`, because Postgres refused a row.
local function is_held(key, is_list)
  if not held_ids[1] then
    return false
  elseif is_list then
    for _, score in ipairs(redis.call('ZMSCORE', key, unpack(held_ids))) do
      if score then
        return true
      end
    end
  end
  return redis.call('HEXISTS', keys.held, key) == 1
end

local function needs_pruning(list)
  return redis.call('ZCARD', list) > ranking.CAP + 1 or redis.call('ZCOUNT', list, '-inf', '-inf') > 0
end

return batch.each(function(op)
  local cursor, pins = unpack(redis.call('HSCAN', keys.pins, op.cursor, 'COUNT', 250))
  local released, overgrown = {}, {}
  for i = 1, #pins, 2 do
    local key = pins[i]
    local is_list = op.lists[keys.family(key)]
    if tonumber(pins[i + 1]) <= head.released and not is_held(key, is_list) then
      released[#released + 1] = key
      redis.call('PEXPIRE', key, op.ttl)
    end
    if is_list and needs_pruning(key) then
      overgrown[#overgrown + 1] = keys.name(key)
    end
  end
  if released[1] then
    batch.spread('HDEL', keys.pins, released)
  end
  if cursor == '0' then
    redis.call('HDEL', keys.head, 'flushing')
  else
    redis.call('HSET', keys.head, 'flushing', head.clock())
  end
  return { cursor, overgrown }
end)
