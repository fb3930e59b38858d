-- Reads some users' marks on some records of one family.
--
-- Op     { prefix, ids, users, keep, few }; a complete set of no more than `few` marks comes whole
-- Reply  { a `Stamp`, a `Set` for each ID }
local batch = require('batch')
local cache = require('cache')
local head = require('head')

local function read(key, op)
  local values = redis.call('HMGET', key, '', unpack(op.users))
  local header, set = values[1], { known = {} }
  local complete = header == cache.COMPLETE
  for i = 2, #values do
    local value = values[i]
    if value and (value ~= '' or not complete) then
      set.known[#set.known + 1] = { i - 2, value }
    end
  end
  if not complete then
    set.partial = { header and header:sub(2) or '', header and redis.call('HLEN', key) or 0 }
    return set
  end
  if op.few > 0 and redis.call('HLEN', key) <= op.few then
    set.whole = redis.call('HGETALL', key)
  end
  -- A partial set grows with each reader, so only a complete one is kept for being read.
  if op.keep then
    cache.keep(key)
  end
  return set
end

return batch.each(function(op)
  local sets = {}
  for i, id in ipairs(op.ids) do
    sets[i] = read(op.prefix .. id, op)
  end
  return { head.stamp(), sets }
end)
