-- Begins a flush. Whatever is written from now on is pinned past it, or parked apart from it.
--
-- Reply  { a `Stamp`, whose sequence the flush must reach; whether all that is parked is sealed }
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function()
  head.revise('cut', head.sequence, 'flushing', head.clock())
  if not head.sealed and redis.call('EXISTS', keys.parked) == 1 then
    redis.call('RENAME', keys.parked, keys.sealed)
    redis.call('HSET', keys.head, 'sealed', head.sequence)
  end
  return { head.stamp(), redis.call('EXISTS', keys.parked) == 0 }
end)
