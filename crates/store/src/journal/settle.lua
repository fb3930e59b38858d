-- Ends a flush: lets keys that were last changed by its cut be released, except those held back,
-- and drops what it sealed.
--
-- Op     { epoch, cut, held, problem }; `held` is { key, ID } for each row that Postgres refused
-- Reply  whether the partition is still in that epoch
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  if op.epoch == head.epoch and op.cut >= head.released then
    head.released = op.cut
    redis.call('HSET', keys.head, 'released', op.cut, 'flush_time', head.clock(),
      'set_aside', #op.held, 'error', op.problem)
    if head.sealed and head.sealed <= op.cut then
      redis.call('UNLINK', keys.sealed)
      redis.call('HDEL', keys.head, 'sealed')
    end
    redis.call('UNLINK', keys.held, keys.recent)
    for _, held in ipairs(op.held) do
      redis.call('HSET', keys.held, held[1], held[2])
    end
  end
  return op.epoch == head.epoch
end)
