-- Fills in the marks that are unknown in one set, unless Redis may have had newer ones.
--
-- Op     { stamp, key, stretch }, then some users, then their marks. `stretch` is { after, upto } if
--        these are all the users in that range. With no `upto` it goes on to the end.
-- Reply  whether the stamp still holds
local batch = require('batch')
local cache = require('cache')
local head = require('head')

return batch.each(function(op, users, marks)
  if not head.still_at(op.stamp) then
    return false
  end
  local header = redis.call('HGET', op.key, '') or '>'
  if header == cache.COMPLETE then
    return true
  end
  local unknown = {}
  for i, known in ipairs(batch.spread('HMGET', op.key, users)) do
    if not known then
      unknown[#unknown + 1], unknown[#unknown + 2] = users[i], marks[i]
    end
  end
  batch.spread('HSET', op.key, unknown)
  if op.stretch and header == '>' .. op.stretch.after then
    redis.call('HSET', op.key, '', op.stretch.upto and '>' .. op.stretch.upto or cache.COMPLETE)
  end
  cache.admit(op.key)
  return true
end)
