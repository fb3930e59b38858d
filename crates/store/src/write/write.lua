-- Runs a batch of writes. A write script ends with `return write(function(op) ... end)`.
--
-- Operations read and change records and marks in Lua's memory. Redis is changed once, after the
-- last of them, so a record that many operations touch is stored, ranked and journaled once, and
-- a batch that fails leaves nothing behind.
--
-- Op     anything; its `user`, if it has one, is who is writing
-- Reply  an `Outcome`
local batch = require('batch')
local call = require('call')
local head = require('head')
local ids = require('ids')
local journal = require('journal')
local keys = require('keys')
local keyspace = require('keyspace')
local lists = require('lists')
local marks = require('marks')
local quotas = require('quotas')
local records = require('records')
local requests = require('requests')
local sizes = require('sizes')

local function commit(writes)
  -- The features' own code runs here, before the first change to Redis.
  records.rank()
  marks.rank()

  local version = string.format('%d', head.sequence + writes)
  records.commit(version)
  marks.commit()
  lists.commit()
  sizes.commit(version)
  keyspace.commit(version)
  requests.commit()
  journal.commit(version, ids.commit())
end

return function(handle)
  local writes = 0
  call.now = head.clock()

  return batch.each(function(op)
    call.now, call.changed, call.outcome = call.now + 1, false, nil
    if head.blocks_until > call.now and op.user and redis.call('EXISTS', keys.blocked .. op.user) == 1 then
      return 'blocked'
    end
    local ok, reply = pcall(handle, op)
    quotas.settle(ok)
    if not ok then
      return call.outcome or error(reply, 0)
    end
    writes = writes + (call.changed and 1 or 0)
    return { done = reply or false }
  end, function()
    records.keep()
    quotas.commit()
    if writes > 0 then
      commit(writes)
    elseif batch.replicated then
      -- A retry that changes nothing may be answering for a first try that no replica has yet.
      -- WAIT covers only what its own connection wrote, so give it something to cover.
      redis.call('HINCRBY', keys.head, 'barrier', 1)
    end
  end)
end
