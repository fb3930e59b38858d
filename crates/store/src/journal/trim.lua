-- Drops the journal's entries that Postgres has committed.
--
-- Op     { epoch, upto }
-- Reply  whether the partition is still in that epoch
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  if op.epoch == head.epoch and op.upto > tonumber(redis.call('HGET', keys.head, 'flushed')) then
    redis.call('XTRIM', keys.journal, 'MINID', string.format('%d', op.upto + 1))
    redis.call('HSET', keys.head, 'flushed', op.upto, 'flushing', head.clock())
  end
  return op.epoch == head.epoch
end)
