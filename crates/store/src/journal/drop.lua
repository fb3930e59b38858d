-- Drops the sealed logs, which Postgres has and every list in Redis has caught up with.
--
-- Op  { cut, logs }
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local logs = require('logs')

return batch.each(function(op)
  if logs.is_sealed(op.cut) then
    local sealed = {}
    for number = 0, op.logs - 1 do
      sealed[number + 1] = logs.key(head.sealed, number)
    end
    redis.call('UNLINK', unpack(sealed))
    redis.call('HDEL', keys.head, 'sealed')
    head.sealed = nil
  end
  redis.call('HDEL', keys.head, 'flushing')
  return true
end)
