-- Tells how the partition's flushes stand, after noting a failed one if there is an `error`.
--
-- Op     { error }
-- Reply  a `Status`
local batch = require('batch')
local head = require('head')
local keys = require('keys')

-- A flush that has shown no progress for this many microseconds is taken to have stopped.
local SILENCE = 15000000

return batch.each(function(op)
  if op.error then
    redis.call('HSET', keys.head, 'error', op.error, 'flushing', 0)
  end
  local flushed, flush_time, flushing, set_aside, last_error =
    unpack(redis.call('HMGET', keys.head, 'flushed', 'flush_time', 'flushing', 'set_aside', 'error'))
  local oldest = redis.call('XRANGE', keys.journal, '-', '+', 'COUNT', 1)[1]
  return {
    now = head.clock(),
    backlog = head.sequence - flushed,
    oldest_write_time = oldest and tonumber(oldest[2][4]),
    flush_time = tonumber(flush_time),
    unfinished = flushing and head.clock() - flushing > SILENCE,
    set_aside = tonumber(set_aside) or 0,
    last_error = last_error or '',
  }
end)
