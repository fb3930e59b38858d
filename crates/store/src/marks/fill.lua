-- Fills in the marks that are unknown in one set, unless Redis may have had newer ones.
--
-- Op     { stamp, key, marks, stretch }; a mark is { user, value }, with no value for none, and
--        `stretch` is { after, upto } if `marks` has every user in that range. With no `upto` it
--        goes on to the end.
-- Reply  whether the stamp still holds
local batch = require('batch')
local cache = require('cache')
local head = require('head')

return batch.each(function(op)
  if not head.still_at(op.stamp) then
    return false
  end
  local header = redis.call('HGET', op.key, '') or '>'
  if header == cache.COMPLETE then
    return true
  end
  for _, mark in ipairs(op.marks) do
    redis.call('HSETNX', op.key, mark[1], mark[2] == nil and '' or cmsgpack.pack(mark[2]))
  end
  if op.stretch and header == '>' .. op.stretch.after then
    redis.call('HSET', op.key, '', op.stretch.upto and '>' .. op.stretch.upto or cache.COMPLETE)
  end
  cache.admit(op.key)
  return true
end)
