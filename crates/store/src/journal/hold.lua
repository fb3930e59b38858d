-- Keeps the ranks that a stretch of the sealed logs gave to rows which Postgres refused.
--
-- Op     { cut, from, logs, held }; `held` has a `Held` for each of those rows
-- Reply  a `Walked`
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local logs = require('logs')

local function hold(entry, name, is_held)
  local sequence, _, moves = logs.find(entry, name)
  for rank, member in moves do
    if is_held(name, member) then
      local ranks = cmsgpack.unpack(redis.call('HGET', keys.held_ranks, name) or '') or {}
      if not ranks[member] or ranks[member][2] < sequence then
        ranks[member] = { rank, sequence }
        redis.call('HSET', keys.held_ranks, name, cmsgpack.pack(ranks))
      end
    end
  end
end

return batch.each(function(op)
  if op.cut.stamp.sequence < head.released then
    return { lists = {} }
  end
  local is_held = logs.holders(op.held)
  local next_place = logs.walk_sealed(op, false, function(entry, name)
    hold(entry, name, is_held)
  end)
  return { lists = {}, next = next_place }
end)
