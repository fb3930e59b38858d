-- Brings a list up to date with its log before it is used.
--
-- No write touches a list, so one that nobody reads costs nothing more than its share of a log. A
-- list in Redis remembers how far it has read, and a flush catches it up before it drops a log.
local batch = require('batch')
local head = require('head')
local keys = require('keys')
local logs = require('logs')
local ranking = require('ranking')

-- Rough costs in microseconds. A script catches up for about `BUDGET`, and past that each of its
-- operations for `ALLOWANCE`, so that one list that is far behind holds up no other.
local BUDGET, ALLOWANCE = 2000, 100
local PER_ENTRY, PER_BYTE, PER_MOVE = 1, 0.002, 3

local moves = {}
local spent = 0

local function store(list, ranks)
  local args = {}
  for member, rank in pairs(ranks) do
    args[#args + 1] = rank
    args[#args + 1] = member
  end
  for from = 1, #args, 1000 do
    batch.locally('ZADD', list.key, unpack(args, from, math.min(from + 999, #args)))
  end
  ranking.save(list)
end

-- A list that has yet to read all that Postgres may lack, and the ranks that it starts with. Nil if
-- it is counted, and the caller has not brought its size.
local function start(ref)
  local list = ranking.blank(ref.key, head.generation > head.released and head.sealed or head.generation)
  if ref.counted then
    if not (ref.baseline and head.still_at(ref.baseline.stamp)) then
      return nil
    end
    list.size, list.watermark = ref.baseline.size, ref.baseline.watermark
  end
  local ranks = cmsgpack.unpack(redis.call('HGET', keys.held_ranks, keys.name(ref.key)) or '') or {}
  for member, held in pairs(ranks) do
    ranks[member] = held[1]
  end
  return list, ranks
end

local function apply(list, name, entry, ranks)
  local sequence, step, moved = logs.find(entry, name)
  if sequence then
    for rank, member in moved do
      ranks[member], spent = rank, spent + PER_MOVE
    end
    list.last = sequence
    list.size = list.size and list.size + (sequence > list.watermark and step or 0)
  end
  list.index, spent = list.index + 1, spent + PER_ENTRY + PER_BYTE * #entry
end

-- Reads the log into `ranks`, and returns whether it got to the end.
local function catch_up(list, number, ranks)
  local name, limit = keys.name(list.key), math.max(BUDGET, spent + ALLOWANCE)
  if list.generation < (head.sealed or head.generation) then
    list.generation, list.index = head.sealed or head.generation, 0
  end
  while true do
    local entries, is_last = logs.read(list.generation, number, list.index)
    for _, entry in ipairs(entries) do
      if spent > limit then
        return false
      end
      apply(list, name, entry, ranks)
    end
    if is_last and list.generation == head.generation then
      return true
    elseif is_last then
      list.generation, list.index = head.generation, 0
    end
  end
end

-- Like `batch.each`, for operations that come after a `ListRef`. It calls `handle(list, op)` once
-- that list has every move, and replies with a `Progress`.
function moves.each(handle)
  return batch.each(function(ref, op)
    local list, ranks = ranking.find(ref.key), {}
    if not list then
      if ref.only_if_cached then
        return { ready = {} }
      end
      list, ranks = start(ref)
      if not list then
        return { unsized = head.stamp() }
      end
    end
    local before, is_new = spent, not list.holder
    local is_current = catch_up(list, ref.log, ranks)
    if spent > before or next(ranks) or list.size and not list.holder then
      store(list, ranks)
    end
    if not is_current then
      batch.locally('PEXPIRE', list.key, batch.ttl_in_use(), 'GT')
    end
    local progress = is_current and { ready = { reply = handle(list, op) } } or 'behind'
    if is_new and list.holder then
      batch.locally('SETBIT', keys.read_logs, ref.log, 1)
    end
    return progress
  end)
end

return moves
