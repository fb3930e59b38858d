-- Keeps the keys that a batch changes from expiring until a flush has written that batch.
local batch = require('batch')
local head = require('head')
local keys = require('keys')

local pins = {}
local stored, changed = {}, {}

-- A table that has the pin of each of these keys, or false if it has none.
function pins.look_up(asked)
  local unknown = {}
  for _, key in ipairs(asked) do
    if stored[key] == nil then
      unknown[#unknown + 1] = key
    end
  end
  for i, pin in ipairs(unknown[1] and batch.spread('HMGET', keys.pins, unknown) or unknown) do
    stored[unknown[i]] = pin
  end
  return stored
end

function pins.add(key)
  changed[#changed + 1] = key
end

-- Only a flush that begins after this batch may release its keys. Most are pinned that far already.
function pins.commit()
  local due, fields = string.format('%d', head.cut + 1), {}
  pins.look_up(changed)
  for _, key in ipairs(changed) do
    if not stored[key] then
      redis.call('PERSIST', key)
    end
    if stored[key] ~= due then
      fields[#fields + 1] = key
      fields[#fields + 1] = due
    end
  end
  if fields[1] then
    batch.spread('HSET', keys.pins, fields)
  end
end

return pins
