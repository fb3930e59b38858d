-- The partition's place in its history, as the script starts.
--
-- server      the Redis history in which it took its epoch
-- epoch       higher after every restart, wipe or failover
-- revision    higher after every change to what a write reads, this hash included
-- sequence    the position of the last write
-- cut         the sequence at which the latest flush began
-- released    the cut of the latest flush that ended; keys last changed by then may be gone
-- generation  names what is being logged and parked, by the sequence at which it began
-- sealed      the generation before, from the start of a flush until that has dropped it
local keys = require('keys')

local stored = redis.call('HMGET', keys.head,
  'server', 'epoch', 'revision', 'sequence', 'cut', 'released', 'generation', 'sealed')

local head = {
  server = stored[1],
  epoch = tonumber(stored[2]),
  revision = tonumber(stored[3]) or 0,
  sequence = tonumber(stored[4]),
  cut = tonumber(stored[5]),
  released = tonumber(stored[6]),
  generation = tonumber(stored[7]),
  sealed = tonumber(stored[8]),
}

-- Sets fields that writers rely on, and so turns away what they have worked out from the old ones.
function head.revise(...)
  head.revision = head.revision + 1
  redis.call('HSET', keys.head, 'revision', string.format('%d', head.revision), ...)
end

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
