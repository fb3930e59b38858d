-- Tells whether a key has gone without a change since a stamp.
--
-- Op     { stamp, key }
-- Reply  true or false
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local parking = require('parking')

return batch.each(function(op)
  parking.claim(op.key)
  return head.still_at(op.stamp) and not redis.call('HGET', keys.pins, op.key)
end)
