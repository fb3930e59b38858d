-- Keeps ranked lists in step with what a batch of writes changed.
--
-- A member whose rank changes is added to its list wherever it ranks, and one that leaves stays at
-- -inf, so that Redis can overrule Postgres about it until the next flush. No list is loaded first.
local keyspace = require('keyspace')
local sizes = require('sizes')

local lists = {}
local moved, additions = {}, {}

-- The move being worked out: the member, and the four arguments of each of its old places. A place
-- that it keeps, as it does most, costs no string and no table.
local member
local old, old_end, next_old = {}, 0, 1

local function add(prefix, id, score, step)
  local list = prefix .. id
  local args = additions[list]
  if args then
    local length = #args
    args[length + 1], args[length + 2] = score, member
  else
    moved[#moved + 1], additions[list] = list, { score, member }
  end
  if step then
    sizes.add(list, step)
  end
end

local function put_before(prefix, id, rank, counted)
  old[old_end + 1], old[old_end + 2], old[old_end + 3], old[old_end + 4] = prefix, id, rank, counted or false
  old_end = old_end + 4
end

-- Crosses out an old place and returns its rank. Places mostly come in the same order as before.
local function take_old(prefix, id)
  for _ = 1, old_end, 4 do
    local at = next_old
    next_old = (at + 4) % old_end
    if old[at] == prefix and old[at + 1] == id then
      old[at] = false
      return old[at + 2]
    end
  end
end

local function put_after(prefix, id, rank, counted)
  local old_rank = take_old(prefix, id)
  if rank ~= old_rank then
    add(prefix, id, string.format('%d', rank), counted and not old_rank and 1)
  end
end

-- Moves `id` from the lists of the value `before` to those of `after`. Either may be nil.
--
-- `place(value, put, context)` calls `put(prefix, id, rank, counted)` for each list that the value
-- is in. A rank is an integer below 2^53, highest first. A counted list has a `Size`.
function lists.move(id, place, before, after, context)
  member, old_end, next_old = id, 0, 1
  if before then
    place(before, put_before, context)
  end
  if after then
    place(after, put_after, context)
  end
  for at = 1, old_end, 4 do
    if old[at] then
      add(old[at], old[at + 1], '-inf', old[at + 3] and -1)
    end
  end
end

function lists.commit()
  keyspace.may_park(moved)
  for _, list in ipairs(moved) do
    keyspace.change('ZADD', list, additions[list])
  end
end

return lists
