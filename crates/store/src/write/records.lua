-- Records, as a batch of writes sees them.
local cache = require('cache')
local call = require('call')
local journal = require('journal')
local keys = require('keys')
local keyspace = require('keyspace')
local lists = require('lists')
local parking = require('parking')

local records = {}
local opened, changed, historical = {}, {}, {}

local Kind = {}
Kind.__index = Kind

-- The records of the family with this prefix. `place(state, put)`, if given, names the lists that
-- a record is in; see `lists.move`.
function records.kind(prefix, place)
  return setmetatable({ prefix = prefix, family = keys.family(prefix), place = place }, Kind)
end

-- The batch's copy of a record, or nil if Redis lacks it.
local function open(kind, id)
  local key = kind.prefix .. id
  local record = opened[key]
  if not record then
    local stored = redis.call('HGET', key, 'state') or parking.claim(key) and redis.call('HGET', key, 'state')
    if not stored then
      return nil
    end
    record = { kind = kind, id = id, key = key, stored = stored, state = cmsgpack.unpack(stored) }
    opened[key] = record
  end
  return record
end

-- Misses, once for them all, unless Redis knows each of these records.
function Kind:need(ids)
  local missing = {}
  for _, id in ipairs(ids) do
    missing[#missing + 1] = not open(self, id) and id or nil
  end
  if missing[1] then
    call.miss({ records = { family = self.family, ids = missing } })
  end
end

-- A record's state, or nil if there is no such record. May miss.
function Kind:get(id)
  return (open(self, id) or self:need({ id })).state
end

-- The content of a record that `get` has found.
function Kind:content(id)
  local record = opened[self.prefix .. id]
  record.content = record.content or cmsgpack.unpack(redis.call('HGET', record.key, 'content'))
  return record.content
end

-- A record that `get` has found, as a `Row`.
function Kind:row(id, mark)
  return { id = id, state = self:get(id), content = self:content(id), mark = mark }
end

-- Sets a record's state, or removes it with nil, and sets its content if given. Without a `get`
-- first, the record must be new: otherwise it would lose its content and its old places in lists.
function Kind:put(id, state, content)
  local key = self.prefix .. id
  local record = opened[key] or { kind = self, id = id, key = key, stored = '' }
  opened[key], record.state, call.changed = record, state, true
  if content then
    record.content, record.content_changed = content, true
  end
  if not record.changed then
    record.changed, changed[#changed + 1] = true, record
  end
end

-- Tells that a record which was just created is history, and unlikely to be read soon.
function Kind:park(id)
  historical[#historical + 1] = self.prefix .. id
end

-- Records that writes depend on stay as long as those that are read.
function records.keep()
  for key, record in pairs(opened) do
    if not record.changed then
      cache.keep(key)
    end
  end
end

function records.rank()
  for _, record in ipairs(changed) do
    if record.kind.place then
      lists.move(record.id, record.kind.place, cmsgpack.unpack(record.stored), record.state)
    end
  end
end

function records.commit(version)
  keyspace.may_park_new(historical)
  for _, record in ipairs(changed) do
    local state = record.state and cmsgpack.pack(record.state) or ''
    local content = record.content_changed and cmsgpack.pack(record.content) or nil
    local stored_content = content or record.stored == '' and '' or nil
    keyspace.change('HSET', record.key,
      { 'version', version, 'state', state, stored_content and 'content', stored_content })
    journal.add(record.kind.family, record.id, '', state, content)
  end
end

return records
