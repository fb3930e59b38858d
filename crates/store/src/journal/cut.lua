-- Begins a flush. Whatever is written from now on is pinned past it.
--
-- Reply  a `Stamp`, whose sequence the flush must reach
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function()
  redis.call('HSET', keys.head, 'cut', head.sequence, 'flushing', head.clock())
  return head.stamp()
end)
