-- Changes the lengths of counted lists without loading them. See `Size`.
local head = require('head')
local journal = require('journal')
local keys = require('keys')

local sizes = {}
local steps = {}

function sizes.add(list, step)
  steps[list] = (steps[list] or 0) + step
end

function sizes.commit(version)
  for list, step in pairs(steps) do
    local name = keys.name(list)
    local key = keys.size .. name
    local size = cmsgpack.unpack(redis.call('HGET', key, 'state') or '') or { drift = 0 }
    size.since = size.since or string.format('%s-%d', version, head.epoch)
    size.drift = size.drift + step
    local state = cmsgpack.pack(size)
    redis.call('HSET', key, 'version', version, 'state', state)
    journal.add(keys.family(keys.size), name, '', state)
    journal.pin(key)
  end
end

return sizes
