-- Unpins a stretch of the keys that have not changed since the last flush's cut.
--
-- Op     { cursor, ttl }
-- Reply  the next cursor
local batch = require('batch')
local head = require('head')
local keys = require('keys')

-- Redis alone has the truth about these, because Postgres refused a row.
local is_held = {}
for _, key in ipairs(redis.call('SMEMBERS', keys.held)) do
  is_held[key] = true
end

return batch.each(function(op)
  local cursor, pins = unpack(redis.call('HSCAN', keys.pins, op.cursor, 'COUNT', 250))
  local released = {}
  for i = 1, #pins, 2 do
    local key = pins[i]
    if tonumber(pins[i + 1]) <= head.released and not is_held[key] then
      released[#released + 1] = key
      redis.call('PEXPIRE', key, op.ttl)
    end
  end
  batch.spread('HDEL', keys.pins, released)
  redis.call('HSET', keys.head, 'flushing', head.clock())
  return cursor
end)
