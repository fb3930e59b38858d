-- Finds places in a ranked list.
--
-- A list is a sorted set, read from the highest score down. It holds every member that ranks at or
-- above its floor, and every member with unflushed changes. The floor is a member too, at +inf, so
-- it can't outlive the rest. An entry, a floor and a cursor are each { rank, member }.
local parking = require('parking')

local ranking = {
  TOP = { 2 ^ 53, '' },
  BOTTOM = { -2 ^ 53, '' },
  -- A list is extended, and left by a flush, to about this many members.
  CAP = 1000,
}

-- Lua's own `<` on strings follows the server's locale, and sorted sets follow the bytes.
local function sorts_before(a, b)
  for i = 1, math.min(#a, #b) do
    local x, y = a:byte(i), b:byte(i)
    if x ~= y then
      return x < y
    end
  end
  return #a < #b
end

-- Whether entry `a` comes earlier in a list than entry `b`.
function ranking.above(a, b)
  return a[1] > b[1] or a[1] == b[1] and sorts_before(b[2], a[2])
end

-- The list's floor, and the member that holds it. With none, nothing is known to be complete.
-- It comes before any other use of a list, since it also claims what is parked for it.
function ranking.floor(list)
  local holder = redis.call('ZRANGE', list, '+inf', '+inf', 'BYSCORE')[1]
  if not holder then
    parking.claim(list)
  end
  return holder and cmsgpack.unpack(holder:sub(2)) or ranking.TOP, holder
end

function ranking.set_floor(list, floor, old_holder)
  -- No ID has a zero byte.
  local holder = '\0' .. cmsgpack.pack({ floor[1], floor[2] })
  redis.call('ZADD', list, '+inf', holder)
  if old_holder and old_holder ~= holder then
    redis.call('ZREM', list, old_holder)
  end
end

-- The index of the first entry below `cursor`, which need not be in the list any more.
function ranking.index_below(list, cursor)
  local rank, member = string.format('%d', cursor[1]), cursor[2]
  if member == '' then
    return redis.call('ZCOUNT', list, rank, '+inf')
  elseif tonumber(redis.call('ZSCORE', list, member)) == cursor[1] then
    return redis.call('ZREVRANK', list, member) + 1
  end
  local low = redis.call('ZCOUNT', list, '(' .. rank, '+inf')
  local high = redis.call('ZCOUNT', list, rank, '+inf')
  while low < high do
    local middle = math.floor((low + high) / 2)
    if sorts_before(redis.call('ZRANGE', list, middle, middle, 'REV')[1], member) then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

-- Up to `count` entries from index `from` on, without the removed members.
function ranking.entries(list, from, count)
  local found, entries = redis.call('ZRANGE', list, from, from + count - 1, 'REV', 'WITHSCORES'), {}
  for i = 1, #found, 2 do
    if found[i + 1] == '-inf' then
      break
    end
    entries[#entries + 1] = { tonumber(found[i + 1]), found[i] }
  end
  return entries
end

return ranking
