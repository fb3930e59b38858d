-- Reads some users' marks on some records of one family.
--
-- Op     { prefix, ids, users, depth }; `depth` is a `Depth`
-- Reply  { a `Stamp`, a `Set` for each ID }
local batch = require('batch')
local cache = require('cache')
local head = require('head')

-- A set with up to this many marks, and its header, is small enough for a process to keep.
local FEW = 64 + 1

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
  if op.depth == 'small_sets_whole' and redis.call('HLEN', key) <= FEW then
    set.whole = redis.call('HGETALL', key)
  end
  -- A partial set grows with each reader, so only a complete one is kept for being read.
  if op.depth ~= 'glance' then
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
