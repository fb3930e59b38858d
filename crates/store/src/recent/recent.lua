-- Tells which keys have changed since a position.
--
-- Op     { epoch, sequence }
-- Reply  { a `Stamp`, { sequence, keys } for each later batch of writes }, with no list if that is
--        too long ago. The keys are their fingerprints, in one string.
local batch = require('batch')
local head = require('head')
local keys = require('keys')

local function changes_after(sequence)
  local changes = {}
  if sequence < head.sequence then
    local entries = redis.call('XRANGE', keys.recent, string.format('%d', sequence + 1), '+')
    if not entries[1] or tonumber(entries[1][2][2]) ~= sequence then
      return nil
    end
    for i, entry in ipairs(entries) do
      changes[i] = { tonumber(entry[1]:match('%d+')), entry[2][4] }
    end
  end
  return changes
end

return batch.each(function(op)
  local is_recent = op.epoch == head.epoch and op.sequence >= head.recent_from()
  return { head.stamp(), is_recent and changes_after(op.sequence) or nil }
end)
