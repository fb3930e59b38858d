-- Tells whether a key has gone without a change since a stamp.
--
-- Op     { stamp, key }
-- Reply  true or false
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  return head.still_at(op.stamp) and not redis.call('HGET', keys.pins, op.key)
end)
