-- Changes keys for a batch of writes. Each change is made and pinned, or else parked.
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local parking = require('parking')

-- A list is created after all once this much is parked for it, so that claiming it stays short, or
-- once parking more would copy this many times what it adds.
local MAX_BYTES, MAX_COPYING = 65536, 16

local keyspace = {}

local function supersede(_, new)
  return new
end

local function append(old, new)
  return #old <= MAX_COPYING * #new and #old + #new <= MAX_BYTES and old .. new
end

-- What is parked, and not yet sealed, for each of the keys that Redis does not have.
local function find_absent(changed, pins)
  local absent, unpinned, unknown = {}, {}, {}
  for i, key in ipairs(changed) do
    if not pins[i] then
      unpinned[#unpinned + 1] = key
    end
  end
  for i, parked in ipairs(batch.look_up('HMGET', keys.parked, unpinned)) do
    if parked then
      absent[unpinned[i]] = parked
    else
      unknown[#unknown + 1] = unpinned[i]
    end
  end
  -- Hardly any of the rest exist, so they are asked about in groups.
  for from = 1, #unknown, 16 do
    local to = math.min(from + 15, #unknown)
    local existing = redis.call('EXISTS', unpack(unknown, from, to))
    for i = from, existing <= to - from and to or 0 do
      if existing == 0 or redis.call('EXISTS', unknown[i]) == 0 then
        absent[unknown[i]] = ''
      end
    end
  end
  return absent
end

local function set_fields(key, fields)
  if fields[1] then
    batch.spread('HSET', key, fields)
  end
end

-- Runs each packed command on its key, and returns the indexes, from 0, of those that it ran. With
-- `combine`, an absent key's command is parked instead, as what that makes of it and the old ones.
local function change_unsure(changed, commands, combine)
  if not changed[1] then
    return changed
  end
  -- Only a flush that begins after this batch may release its keys.
  local due, pins = string.format('%d', head.cut + 1), batch.look_up('HMGET', keys.pins, changed)
  local absent = combine and find_absent(changed, pins) or {}
  local created, to_pin, to_park, parked_end = {}, {}, {}, 0
  for i, key in ipairs(changed) do
    local parked = absent[key] and combine(absent[key], commands[i])
    if parked then
      to_park[parked_end + 1], to_park[parked_end + 2], parked_end = key, parked, parked_end + 2
    else
      if absent[key] then
        parking.claim(key)
      elseif not pins[i] then
        redis.call('PERSIST', key)
      end
      parking.run(key, cmsgpack.unpack(commands[i]))
      created[#created + 1] = i - 1
      if pins[i] ~= due then
        to_pin[#to_pin + 1] = key
        to_pin[#to_pin + 1] = due
      end
    end
  end
  set_fields(keys.parked, to_park)
  set_fields(keys.pins, to_pin)
  return created
end

-- `sure` has the commands that need no more than to be run, each after the number of its parts. The
-- rest are the keys and the commands for each `IfAbsent`.
function keyspace.change(sure, plain, plain_commands, whole, whole_commands, lists, list_commands)
  local at = 1
  while sure[at] do
    redis.call(unpack(sure, at + 1, at + sure[at]))
    at = at + sure[at] + 1
  end
  return {
    change_unsure(plain, plain_commands),
    change_unsure(whole, whole_commands, supersede),
    change_unsure(lists, list_commands, append),
  }
end

return keyspace
