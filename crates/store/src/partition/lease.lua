-- Tells whether the partition should lease more IDs, or hands it a block of them.
--
-- Op     { low_water } or { low_water, epoch, first, last }
-- Reply  { epoch, whether it still needs a block, the next ID }
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  local next_id, last_id, spare_first =
    unpack(redis.call('HMGET', keys.head, 'next_id', 'last_id', 'spare_first'))
  last_id = tonumber(last_id) or 0
  local needed = not spare_first and last_id - (tonumber(next_id) or 0) < op.low_water
  -- A block that was leased in this epoch is above every ID of earlier ones.
  if needed and op.epoch == head.epoch and op.first > last_id then
    head.revise('spare_first', op.first, 'spare_last', op.last)
    needed = false
  end
  next_id = tonumber(next_id) or 1
  return { head.epoch, needed, next_id <= last_id and next_id or tonumber(spare_first) or 0 }
end)
