-- The logs of what writes have moved in ranked lists since the last flush. `write/lists.rs` writes
-- their entries, and describes them.
local head = require('head')
local keys = require('keys')

-- How many entries are read at once, and about how many lists one step of a walk looks at.
local PIECE, STEP = 32, 1000

local logs = {}

function logs.key(generation, number)
  return keys.of_generation(keys.log, generation, number)
end

-- Some entries from `index` on, and whether they are the last.
function logs.read(generation, number, index)
  local entries = redis.call('LRANGE', logs.key(generation, number), index, index + PIECE - 1)
  return entries, #entries < PIECE
end

-- If an entry has the list `name`: its sequence, how much the list grew, and an iterator over the
-- ranks and members that it moved.
function logs.find(entry, name)
  local _, start = entry:find('\255' .. name .. '\254', 1, true)
  if start then
    local part = entry:sub(start + 1, (entry:find('\255', start, true) or 0) - 1)
    return tonumber(entry:match('^%d+')), tonumber(part:match('^[^\254]+')),
      part:gmatch('\254([^\254]+)\254([^\254]+)')
  end
end

-- Given the `Held` rows, returns a function that tells whether one of them ranks `member` in the list
-- `name`. A mark does so in its own user's lists only.
function logs.holders(held)
  local is_held = {}
  for _, row in ipairs(held) do
    is_held[row.id .. '\0' .. row.user] = true
  end
  return function(name, member)
    return is_held[member .. '\0'] or is_held[member .. '\0' .. name:match(':(.*)')]
  end
end

-- Whether the logs that the flush with this `Cut` found sealed are still there.
function logs.is_sealed(cut)
  return head.sealed and cut.stamp.epoch == head.epoch and cut.generation == head.generation
end

-- Calls `visit(entry, name)` for each list in a stretch of the sealed logs, and returns where the
-- next stretch starts. `op` is { cut, from, logs }, where `logs` is how many there are. With
-- `only_read`, it leaves out those that no list has ever read.
function logs.walk_sealed(op, only_read, visit)
  local number, index, work = op.from[1], op.from[2], 0
  while number < op.logs and logs.is_sealed(op.cut) do
    local entries, is_last = {}, true
    if not only_read or redis.call('GETBIT', keys.read_logs, number) == 1 then
      entries, is_last = logs.read(head.sealed, number, index)
    end
    for _, entry in ipairs(entries) do
      if work >= STEP then
        return { number, index }
      end
      for name in entry:gmatch('\255([^\254]+)') do
        visit(entry, name)
        work = work + 1
      end
      index, work = index + 1, work + #entry / 128
    end
    if is_last then
      number, index = number + 1, 0
    end
  end
end

return logs
