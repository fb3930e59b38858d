-- Begins a flush. Whatever is written from now on is pinned past it, and goes to a new generation
-- unless an earlier flush has yet to drop the one before.
--
-- Reply  a `Cut`
local batch = require('batch')
local head = require('head')

return batch.each(function()
  head.revise('cut', head.sequence, 'flushing', head.clock())
  if not head.sealed and head.sequence > head.generation then
    head.sealed, head.generation = head.generation, head.sequence
    head.revise('sealed', head.sealed, 'generation', head.generation)
  end
  return { stamp = head.stamp(), generation = head.generation }
end)
