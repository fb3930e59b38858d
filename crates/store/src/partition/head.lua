-- The partition's place in its history, as the script starts.
--
-- server    the Redis history in which it took its epoch
-- epoch     higher after every restart, wipe or failover
-- sequence  the position of the last write
-- cut       the sequence at which the latest flush began
-- released  the cut of the latest flush that ended; keys last changed by then may be gone
-- sealed    the cut of the flush that sealed what was parked, until that is dropped
local keys = require('keys')

local stored =
  redis.call('HMGET', keys.head, 'server', 'epoch', 'sequence', 'cut', 'released', 'sealed', 'blocks_until')

local head = {
  server = stored[1],
  epoch = tonumber(stored[2]),
  sequence = tonumber(stored[3]),
  cut = tonumber(stored[4]),
  released = tonumber(stored[5]),
  sealed = tonumber(stored[6]),
  -- After this time no user is blocked, so writes need not ask.
  blocks_until = tonumber(stored[7]) or 0,
}

-- A `Stamp`.
function head.stamp()
  return { head.epoch, head.sequence, head.released }
end

-- Whether rows that Postgres gave after `stamp` was taken are still true for all that Redis lacks.
-- A change pins its keys, so only a release or a new epoch can leave Redis without a newer value.
function head.still_at(stamp)
  return stamp.epoch == head.epoch and stamp.released == head.released
end

-- The position from which the stream of recent changes is kept and read.
function head.recent_from()
  return math.max(head.sequence - 1000, 0)
end

-- The time in microseconds, by the one clock that all replicas of a service share.
function head.clock()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

return head
