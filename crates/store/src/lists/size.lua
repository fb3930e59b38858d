-- Tells the length of a counted list.
--
-- Op     a `ListRef`
-- Reply  the length
local cache = require('cache')
local moves = require('moves')

return moves.each(function(list)
  cache.keep(list.key)
  return list.size
end)
