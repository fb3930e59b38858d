-- Stores a batch of writes, if it was worked out from what the partition holds now. Otherwise, or
-- with no batch, it fetches what the writer needs to do that.
--
-- Op     { writer, epoch, revision, cells }, then a `Commit` if there is one. That took `cells`
--        to be empty.
-- Reply  { the time, an `Answer` }
local batch = require('batch')
local cells = require('cells')
local head = require('head')
local keys = require('keys')
local logs = require('logs')
local parking = require('parking')
local turns = require('turns')

-- A `Head`.
local function describe()
  local next_id, last_id, spare_first, spare_last, blocks_until =
    unpack(redis.call('HMGET', keys.head, 'next_id', 'last_id', 'spare_first', 'spare_last', 'blocks_until'))
  return {
    epoch = head.epoch,
    revision = head.revision,
    sequence = head.sequence,
    cut = head.cut,
    blocks_until = tonumber(blocks_until) or 0,
    lease = {
      next = tonumber(next_id) or 1,
      last = tonumber(last_id) or 0,
      spare = spare_first and { tonumber(spare_first), tonumber(spare_last) } or nil,
    },
  }
end

local function record(summary, entry, fingerprints)
  local sequence, lease = string.format('%d', summary.sequence), summary.lease
  redis.call('XADD', keys.journal, string.format('%s-%d', sequence, head.epoch), 'format', '1',
    'time', string.format('%d', summary.time), 'changes', entry)
  redis.call('XADD', keys.recent, 'MINID', '~', string.format('%d', head.recent_from()),
    sequence, 'after', string.format('%d', head.sequence), 'keys', fingerprints)
  if not lease then
    return head.revise('sequence', sequence)
  end
  head.revise('sequence', sequence, 'next_id', lease.next, 'last_id', lease.last)
  if not lease.spare then
    redis.call('HDEL', keys.head, 'spare_first', 'spare_last')
  end
end

-- `commands` has each command after the number of its parts.
local function change(commands, unpinned, parked, moves)
  local at = 1
  while commands[at] do
    redis.call(unpack(commands, at + 1, at + commands[at]))
    at = at + commands[at] + 1
  end

  -- Only a flush that begins after this batch may release its keys.
  local due, pins = string.format('%d', head.cut + 1), {}
  for i, key in ipairs(unpinned) do
    redis.call('PERSIST', key)
    pins[2 * i - 1], pins[2 * i] = key, due
  end
  batch.spread('HSET', keys.pins, pins)
  batch.spread('HSET', parking.lot(head.generation), parked)

  local log_prefix = logs.key(head.generation)
  for i = 1, #moves, 2 do
    redis.call('RPUSH', log_prefix .. moves[i], moves[i + 1])
  end
end

local function store(summary, texts, ...)
  change(...)
  if summary.sequence then
    record(summary, unpack(texts))
  elseif summary.changed then
    head.revise()
  elseif batch.replicated then
    -- A retry that changes nothing may be answering for a first try that no replica has yet.
    -- WAIT covers only what its own connection wrote, so give it something to cover.
    redis.call('HINCRBY', keys.head, 'barrier', 1)
  end
  return head.revision
end

local function answer(now, op, summary, ...)
  local is_current = op.epoch == head.epoch and op.revision == head.revision
  local queue = turns.read(now)
  if queue[1] or not is_current then
    local ahead = turns.join(queue, op.writer, now)
    if ahead > 0 then
      return { waiting = ahead }
    end
  end

  local found, all_empty = {}, true
  if op.cells then
    found, all_empty = cells.fetch(op.cells)
  end
  if summary and is_current and all_empty then
    turns.leave(queue)
    return { committed = store(summary, ...) }
  end
  return { fetched = { head = not is_current and describe() or nil, found = found } }
end

return batch.each(function(...)
  local outcome = answer(head.clock(), ...)
  return { head.clock(), outcome }
end)
