-- Finds places in a ranked list.
--
-- A list is a sorted set, read from the highest score down. Once it has caught up with its log, it
-- holds every member that ranks at or above its floor, and every member with unflushed changes. An
-- entry, a floor and a cursor are each { rank, member }.
--
-- Its header is a member too, at +inf, so it can't outlive the rest:
--
-- floor              as above
-- generation, index  the next entry of its log
-- last               the sequence of its last move
-- size, watermark    if it is counted: its length, and the writes that Postgres had counted in it
--
-- A list can always be made again, so it is neither synced nor replicated, and lasts one epoch.
local batch = require('batch')
local head = require('head')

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

-- The header of a list that has no key yet.
function ranking.blank(key, generation)
  return { key = key, floor = ranking.TOP, generation = generation, index = 0, last = 0 }
end

-- A list's header, with its `key` and the member that is its `holder`. Nil if there is no such list.
function ranking.find(key)
  local holder = redis.call('ZRANGE', key, '+inf', '+inf', 'BYSCORE')[1]
  if holder then
    local epoch, floor, generation, index, last, size, watermark = cmsgpack.unpack(holder:sub(2))
    if epoch == head.epoch then
      return { key = key, holder = holder, floor = floor, generation = generation, index = index,
        last = last, size = size, watermark = watermark }
    end
    redis.call('UNLINK', key)
  end
end

-- Stores a header, which creates the list if need be.
function ranking.save(list)
  -- No ID has a zero byte.
  local holder = '\0' .. cmsgpack.pack(head.epoch, { list.floor[1], list.floor[2] }, list.generation,
    list.index, list.last, list.size, list.watermark)
  batch.locally('ZADD', list.key, '+inf', holder)
  if not list.holder then
    batch.locally('PEXPIRE', list.key, batch.cache_ttl)
  elseif list.holder ~= holder then
    batch.locally('ZREM', list.key, list.holder)
  end
  list.holder = holder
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
