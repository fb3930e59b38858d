-- Collects the rows that a batch changed, and appends them to the journal.
--
-- An entry's ID is `<sequence>-<epoch>`. Its `changes` are a list of `Change`s: the rows as the
-- batch left them. Entries are stored data, so a new layout needs a new `format`.
local call = require('call')
local head = require('head')
local keys = require('keys')

local journal = {}
local changes = {}

-- Notes a row for Postgres. `user` is empty for a record, and `content` nil unless it changed.
function journal.add(family, id, user, state, content)
  changes[#changes + 1] = { family, id, user, state, content }
end

-- `minted` is the first and last ID that the batch handed out, if it did.
function journal.commit(version, minted)
  redis.call('XADD', keys.journal, string.format('%s-%d', version, head.epoch), 'format', '1',
    'time', string.format('%d', call.now), 'changes', cmsgpack.pack(changes, minted))
  redis.call('HSET', keys.head, 'sequence', version)
end

return journal
