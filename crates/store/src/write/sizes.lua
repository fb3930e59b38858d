-- Changes the lengths of counted lists without loading them. See `Size`.
local head = require('head')
local journal = require('journal')
local keys = require('keys')
local keyspace = require('keyspace')

local sizes = {}
local counted, steps = {}, {}

function sizes.add(list, step)
  local key = keys.size .. keys.name(list)
  if not steps[key] then
    counted[#counted + 1] = key
  end
  steps[key] = (steps[key] or 0) + step
end

function sizes.commit(version)
  local family, now = keys.family(keys.size), string.format('%s-%d', version, head.epoch)
  keyspace.may_park(counted)
  for i, parked in ipairs(keyspace.last_parked(counted)) do
    local key = counted[i]
    local stored = parked and (parked[2] or '') or redis.call('HGET', key, 'state') or ''
    local size = stored ~= '' and cmsgpack.unpack(stored) or { since = now, drift = 0 }
    size.since, size.drift = size.since or now, size.drift + steps[key]
    local state = cmsgpack.pack(size)
    keyspace.change('HSET', key, { 'state', state, 'version', version })
    journal.add(family, key:sub(#keys.size + 1), '', state)
  end
end

return sizes
