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

local keyspace = {}
local changed, fields = {}, {}
local changed_end, fields_end = 0, 0
-- What is parked and not yet sealed for each key that was found absent.
local parked = {}

-- Lets the changes to these keys be parked, if Redis does not have them. It has hardly any, so they
-- are asked about in groups.
function keyspace.may_park_new(unknown)
  for from = 1, #unknown, 16 do
    local to = math.min(from + 15, #unknown)
    local existing = redis.call('EXISTS', unpack(unknown, from, to))
    for i = from, existing <= to - from and to or 0 do
      if existing == 0 or redis.call('EXISTS', unknown[i]) == 0 then
        parked[unknown[i]] = ''
      end
    end
  end
end

-- The same for keys that may have been changed before.
function keyspace.may_park(candidates)
  local unpinned, unknown = pins.lacking(candidates), {}
  for i, commands in ipairs(batch.look_up('HMGET', keys.parked, unpinned)) do
    if commands then
      parked[unpinned[i]] = commands
    else
      unknown[#unknown + 1] = unpinned[i]
    end
  end
  keyspace.may_park_new(unknown)
end

-- For each key that `may_park` found absent, the arguments of the last command that is parked for
-- it, or an empty table.
function keyspace.last_parked(asked)
  local last = {}
  local sealed = head.sealed and batch.look_up('HMGET', keys.sealed, asked) or {}
  for i, key in ipairs(asked) do
    local commands = parked[key] == '' and sealed[i] or parked[key]
    last[i] = commands and (commands == '' and {} or select(-1, cmsgpack.unpack(commands))[2]) or false
  end
  return last
end

-- Runs `command` on `key`, now or when that is claimed. A batch changes each key once.
function keyspace.change(command, key, args)
  changed_end = changed_end + 1
  changed[changed_end] = key
  local old = parked[key]
  if old then
    local new = cmsgpack.pack({ command, args })
    if #old <= MAX_COPYING * #new and #old + #new <= MAX_BYTES then
      fields[fields_end + 1], fields[fields_end + 2], fields_end = key, old .. new, fields_end + 2
      return
    end
    parking.claim(key)
  end
  batch.spread(command, key, args)
  pins.add(key)
end

function keyspace.commit(version)
  if fields[1] then
    batch.spread('HSET', keys.parked, fields)
  end
  pins.commit()
  redis.call('XADD', keys.recent, 'MINID', '~', string.format('%d', head.recent_from()),
    version, 'after', string.format('%d', head.sequence), 'keys', table.concat(changed, '\0'))
end

return keyspace
