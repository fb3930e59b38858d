-- Reads the journal's entries after one position and up to another, until it has enough bytes.
--
-- Op     { after, upto, bytes }
-- Reply  a `Stretch`
local batch = require('batch')
local head = require('head')
local keys = require('keys')

return batch.each(function(op)
  local entries, after, bytes = {}, op.after, 0
  while after < op.upto and bytes < op.bytes do
    local found = redis.call('XRANGE', keys.journal, string.format('%d', after + 1),
      string.format('%d', op.upto), 'COUNT', 8)
    if not found[1] then
      break
    end
    for _, entry in ipairs(found) do
      local format, changes = entry[2][2], entry[2][6] or ''
      after, bytes = tonumber(entry[1]:match('%d+')), bytes + #changes
      entries[#entries + 1] = { after, format, changes }
    end
  end
  local trimmed = tonumber(redis.call('HGET', keys.head, 'flushed'))
  return { stamp = head.stamp(), trimmed = trimmed, entries = entries }
end)
