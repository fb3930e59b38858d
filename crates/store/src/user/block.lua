-- Refuses a user's writes in the partition for a while, or with no `seconds` lets them in again.
--
-- Op  { blocked, seconds }
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  if op.seconds then
    redis.call('SET', keys.blocked .. op.blocked, 1, 'EX', op.seconds)
    head.revise('blocks_until', head.clock() + op.seconds * 1000000)
  else
    redis.call('DEL', keys.blocked .. op.blocked)
    head.revise()
  end
  return true
end)
