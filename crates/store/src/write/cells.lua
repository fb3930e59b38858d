-- Reads the cells that a batch of writes needs. See `Cell`.
local cache = require('cache')
local parking = require('parking')

local UNLOADED = '\193'

local cells = {}
local found, count, all_empty

local function add(packed)
  count = count + 1
  found[count], all_empty = packed, all_empty and packed == ''
end

local function read_records(records, field)
  for _, key in ipairs(records) do
    add(redis.call('HGET', key, field) or parking.claim(key) and redis.call('HGET', key, field) or UNLOADED)
    -- Records that writes depend on stay as long as those that are read.
    cache.keep(key)
  end
end

local function read_marks(sets)
  for _, set in ipairs(sets) do
    local marks = redis.call('HMGET', unpack(set))
    local otherwise = marks[1] == cache.COMPLETE and '' or UNLOADED
    for i = 2, #marks do
      add(marks[i] or otherwise)
    end
  end
end

-- Returns what each of some `Cells` holds, and whether they are all empty.
function cells.fetch(asked)
  found, count, all_empty = {}, 0, true
  read_records(asked.states, 'state')
  read_records(asked.contents, 'content')
  read_marks(asked.marks)
  for _, note in ipairs(asked.notes[1] and redis.call('MGET', unpack(asked.notes)) or {}) do
    add(note or '')
  end
  return found, all_empty
end

return cells
