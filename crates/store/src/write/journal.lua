-- Collects what a batch changed, then journals it and pins it.
--
-- An entry's ID is `<sequence>-<epoch>`. Its `changes` are a list of `Change`s: the rows as the
-- batch left them. Entries are stored data, so a new layout needs a new `format`.
local batch = require('batch')
local call = require('call')
local head = require('head')
local keys = require('keys')

local journal = {}
local changes, touched = {}, {}

-- Notes a row for Postgres. `user` is empty for a record, and `content` nil unless it changed.
function journal.add(family, id, user, state, content)
  changes[#changes + 1] = { family, id, user, state, content }
end

-- Keeps `key` from expiring until a flush has written this batch.
function journal.pin(key)
  touched[#touched + 1] = key
end

-- Only a flush that begins after this batch may release its keys. Most are pinned that far already.
local function pin_all()
  local due, pins = string.format('%d', head.cut + 1), {}
  for i, pin in ipairs(batch.spread('HMGET', keys.pins, touched)) do
    if not pin then
      redis.call('PERSIST', touched[i])
    end
    if pin ~= due then
      pins[#pins + 1] = touched[i]
      pins[#pins + 1] = due
    end
  end
  if pins[1] then
    batch.spread('HSET', keys.pins, pins)
  end
end

-- `minted` is the first and last ID that the batch handed out, if it did.
function journal.commit(version, minted)
  redis.call('XADD', keys.journal, string.format('%s-%d', version, head.epoch), 'format', '1',
    'time', string.format('%d', call.now), 'changes', cmsgpack.pack(changes, minted))
  redis.call('HSET', keys.head, 'sequence', version)
  pin_all()
end

return journal
