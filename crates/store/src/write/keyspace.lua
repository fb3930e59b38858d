-- Changes keys for a batch of writes. Each change is made and pinned, or else parked, and is noted
-- for the processes that keep pages.
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local parking = require('parking')
local pins = require('pins')

-- A key is created after all once this much is parked for it, so that claiming it stays short, or
-- once parking more would copy this many times what it adds.
local MAX_BYTES, MAX_COPYING = 16384, 4
-- `recent.lua` looks back this many writes.
local RECENT = 1000

local keyspace = {}
local changed, parked_fields = {}, {}
-- For each key that was found absent: the latest that is parked for it, and whether that is unsealed.
local absent, unsealed = {}, {}

-- Hardly any of them exists, so they are asked about in groups.
local function find_absent(unknown)
  for from = 1, #unknown, 16 do
    local to = math.min(from + 15, #unknown)
    local existing = redis.call('EXISTS', unpack(unknown, from, to))
    for i = from, existing <= to - from and to or 0 do
      if existing == 0 or redis.call('EXISTS', unknown[i]) == 0 then
        absent[unknown[i]] = ''
      end
    end
  end
end

-- Lets the changes to these keys be parked, if Redis does not have them.
function keyspace.may_park(candidates)
  local pinned, unpinned, unknown = pins.look_up(candidates), {}, {}
  for _, key in ipairs(candidates) do
    unpinned[#unpinned + 1] = not pinned[key] and key or nil
  end
  local found, open = parking.look_up(unpinned)
  for _, key in ipairs(unpinned) do
    absent[key], unsealed[key] = found[key], open[key]
    unknown[#unknown + 1] = not found[key] and key or nil
  end
  find_absent(unknown)
end

-- The arguments of the last command that is parked for a key that `may_park` found absent, or an
-- empty table. Nil for any other key.
function keyspace.last_parked(key)
  return absent[key] and select(-1, {}, cmsgpack.unpack(absent[key]))
end

-- Runs `command` on `key`, now or when that is claimed. A batch changes each key once.
function keyspace.change(command, key, args)
  changed[#changed + 1] = key
  local parked = absent[key]
  if parked then
    local old, new = unsealed[key] and parked or '', cmsgpack.pack(command, args)
    if #old <= MAX_COPYING * #new and #old + #new <= MAX_BYTES then
      parked_fields[#parked_fields + 1] = key
      parked_fields[#parked_fields + 1] = old .. new
      return
    end
    parking.claim(key)
  end
  batch.spread(command, key, args)
  pins.add(key)
end

function keyspace.commit(version)
  if parked_fields[1] then
    batch.spread('HSET', keys.parked, parked_fields)
  end
  pins.commit()
  redis.call('XADD', keys.recent, 'MINID', '~', string.format('%d', math.max(head.sequence - RECENT, 0)),
    version, 'after', string.format('%d', head.sequence), 'keys', table.concat(changed, '\0'))
end

return keyspace
