-- Tells whether a list has had no move that Postgres may have lacked at a stamp.
--
-- Op     a `ListRef`, then { stamp }
-- Reply  true or false
local head = require('head')
local keys = require('keys')
local moves = require('moves')

return moves.each(function(list, op)
  return head.still_at(op.stamp) and list.last <= head.released
    and redis.call('HEXISTS', keys.held_ranks, keys.name(list.key)) == 0
end)
