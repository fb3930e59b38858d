-- Keeps the keys that a batch changes from expiring until a flush has written that batch.
local batch = require('batch')
local head = require('head')
local keys = require('keys')

local pins = {}
local changed = {}
-- The pins that have been looked up and found.
local stored = {}

-- Those of the keys that have no pin.
function pins.lacking(asked)
  local lacking = {}
  for i, pin in ipairs(batch.look_up('HMGET', keys.pins, asked)) do
    if pin then
      stored[asked[i]] = pin
    else
      lacking[#lacking + 1] = asked[i]
    end
  end
  return lacking
end

function pins.add(key)
  changed[#changed + 1] = key
end

-- Only a flush that begins after this batch may release its keys. Most are pinned that far already.
function pins.commit()
  local due, unknown, fields = string.format('%d', head.cut + 1), {}, {}
  for _, key in ipairs(changed) do
    if not stored[key] then
      unknown[#unknown + 1] = key
    end
  end
  for _, key in ipairs(pins.lacking(unknown)) do
    redis.call('PERSIST', key)
  end
  for _, key in ipairs(changed) do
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
