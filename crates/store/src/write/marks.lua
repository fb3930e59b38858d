-- Users' marks on records (votes, likes, ratings), as a batch of writes sees them.
--
-- A set may be too large to load, so a user's mark is a value, none (the empty string) or unknown
-- (no field). The field with the empty name is `COMPLETE` once no field means none.
local cache = require('cache')
local call = require('call')
local journal = require('journal')
local keys = require('keys')
local keyspace = require('keyspace')
local lists = require('lists')

local marks = {}
local opened, changed = {}, {}

local Kind = {}
Kind.__index = Kind

-- The marks of the family with this prefix. `place(mark, put, user)`, if given, names the lists
-- that a mark puts its record in; see `lists.move`.
function marks.kind(prefix, place)
  return setmetatable({ prefix = prefix, family = keys.family(prefix), place = place }, Kind)
end

local function open(kind, id)
  local key = kind.prefix .. id
  local set = opened[key]
  if not set then
    set = { kind = kind, id = id, key = key, stored = {}, updated = {} }
    opened[key] = set
  end
  return set
end

-- A user's mark, or nil. May miss, unless `unmarked` says that the record has no marks at all:
-- then the set is complete from here on.
function Kind:get(id, user, unmarked)
  local set = open(self, id)
  local packed = set.updated[user] or set.stored[user]
  if not packed then
    local found = redis.call('HMGET', set.key, '', user)
    if found[1] ~= cache.COMPLETE then
      set.completed = set.completed or unmarked
      if not (found[2] or set.completed) then
        call.miss({ mark = { family = self.family, id = id, user = user } })
      end
    end
    packed = found[2] or ''
    set.stored[user] = packed
  end
  return (cmsgpack.unpack(packed))
end

local function change(set)
  call.changed = true
  if not set.changed then
    set.changed, changed[#changed + 1] = true, set
  end
end

-- Starts the empty, complete set of a record that is being created.
function Kind:start(id)
  local set = open(self, id)
  set.completed = true
  change(set)
end

-- Sets a user's mark, or removes it with nil. `get` or `start` comes first.
function Kind:put(id, user, mark)
  local set = opened[self.prefix .. id]
  set.updated[user] = mark == nil and '' or cmsgpack.pack(mark)
  change(set)
end

function marks.rank()
  for _, set in ipairs(changed) do
    if set.kind.place then
      for user, packed in pairs(set.updated) do
        local before, after = cmsgpack.unpack(set.stored[user] or ''), cmsgpack.unpack(packed)
        lists.move(set.id, set.kind.place, before, after, user)
      end
    end
  end
end

function marks.commit()
  for _, set in ipairs(changed) do
    local fields = set.completed and { '', cache.COMPLETE } or {}
    for user, packed in pairs(set.updated) do
      fields[#fields + 1] = user
      fields[#fields + 1] = packed
      journal.add(set.kind.family, set.id, user, packed)
    end
    keyspace.change('HSET', set.key, fields)
  end
end

return marks
