-- Keeps ranked lists in step with what a batch of writes changed.
--
-- A member whose rank changes is added to its list wherever it ranks, and one that leaves stays at
-- -inf, so that Redis can overrule Postgres about it until the next flush. No list is loaded first.
local keyspace = require('keyspace')
local sizes = require('sizes')

local lists = {}
local moved, additions = {}, {}

-- The move being worked out: the member, its old ranks, and which of those lists are counted.
local member
local old_ranks, counted_lists = {}, {}

local function add(list, score)
  local args = additions[list]
  if args then
    args[#args + 1] = score
    args[#args + 1] = member
  else
    moved[#moved + 1], additions[list] = list, { score, member }
  end
end

local function put_before(list, rank, counted)
  old_ranks[list], counted_lists[list] = rank, counted
end

local function put_after(list, rank, counted)
  local old_rank = old_ranks[list]
  if rank ~= old_rank then
    add(list, string.format('%d', rank))
  end
  if counted and not old_rank then
    sizes.add(list, 1)
  end
  old_ranks[list] = nil
end

-- Moves `id` from the lists of the value `before` to those of `after`. Either may be nil.
--
-- `place(value, put, context)` calls `put(list, rank, counted)` for each list that the value is in.
-- A rank is an integer below 2^53, highest first. A counted list has a `Size`.
function lists.move(id, place, before, after, context)
  member = id
  if before then
    place(before, put_before, context)
  end
  if after then
    place(after, put_after, context)
  end
  for list in pairs(old_ranks) do
    add(list, '-inf')
    if counted_lists[list] then
      sizes.add(list, -1)
    end
    old_ranks[list] = nil
  end
end

function lists.commit()
  keyspace.may_park(moved)
  for _, list in ipairs(moved) do
    keyspace.change('ZADD', list, additions[list])
  end
end

return lists
