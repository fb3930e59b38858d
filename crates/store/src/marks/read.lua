-- Reads some users' marks on some records of one family.
--
-- Op     { prefix, ids, users }
-- Reply  { a `Stamp`, a `Set` for each ID }
local batch = require('batch')
local cache = require('cache')
local head = require('head')

local function read(key, users)
  local values = redis.call('HMGET', key, '', unpack(users))
  local header, known = values[1], {}
  local complete = header == cache.COMPLETE
  for i = 2, #values do
    local value = values[i]
    if value and (value ~= '' or not complete) then
      known[#known + 1] = { i - 2, value }
    end
  end
  if complete then
    return { known }
  end
  return { known, { header and header:sub(2) or '', header and redis.call('HLEN', key) or 0 } }
end

return batch.each(function(op)
  local sets = {}
  for i, id in ipairs(op.ids) do
    sets[i] = read(op.prefix .. id, op.users)
    -- A partial set grows with each reader, so only a complete one is kept for being read.
    if op.keep and not sets[i][2] then
      cache.keep(op.prefix .. id)
    end
  end
  return { head.stamp(), sets }
end)
