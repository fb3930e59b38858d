-- Reads records of one family.
--
-- Op     { prefix, ids }
-- Reply  { a `Stamp`, a `Stored` for each ID }
local batch = require('batch')
local cache = require('cache')
local head = require('head')

return batch.each(function(op)
  local found = {}
  for i, id in ipairs(op.ids) do
    found[i] = cache.record(op.prefix .. id)
    cache.keep(op.prefix .. id)
  end
  return { head.stamp(), found }
end)
