-- Ends a flush: lets keys that were last changed by its cut be released, except those held back,
-- and drops the records that it sealed.
--
-- Op     { cut, held, problem }; `held` has a `Held` for each row that Postgres refused
-- Reply  whether the partition is still in that epoch
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local logs = require('logs')
local parking = require('parking')

-- Forgets the ranks of the rows that Postgres has since taken. Those past the cut are another
-- flush's to judge.
local function keep_ranks(is_held, cut)
  local lists = redis.call('HGETALL', keys.held_ranks)
  for i = 1, #lists, 2 do
    local ranks = cmsgpack.unpack(lists[i + 1])
    for member, rank in pairs(ranks) do
      ranks[member] = (rank[2] > cut or is_held(lists[i], member)) and rank or nil
    end
    if next(ranks) then
      redis.call('HSET', keys.held_ranks, lists[i], cmsgpack.pack(ranks))
    else
      redis.call('HDEL', keys.held_ranks, lists[i])
    end
  end
end

return batch.each(function(op)
  local cut = op.cut.stamp
  if cut.epoch == head.epoch and cut.sequence >= head.released then
    head.released = cut.sequence
    redis.call('HSET', keys.head, 'released', cut.sequence, 'flush_time', head.clock(),
      'set_aside', #op.held, 'error', op.problem)
    redis.call('UNLINK', keys.held, keys.recent)
    for _, held in ipairs(op.held) do
      redis.call('SADD', keys.held, held.key)
      parking.claim(held.key)
    end
    keep_ranks(logs.holders(op.held), cut.sequence)
    if head.sealed and head.generation <= cut.sequence then
      redis.call('UNLINK', parking.lot(head.sealed))
    end
  end
  return cut.epoch == head.epoch
end)
