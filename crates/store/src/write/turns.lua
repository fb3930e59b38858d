-- Lets processes that write to one partition take turns, so that none keeps spoiling another's batch.
--
-- A process joins the queue once it finds that another has written, and nobody commits past it. A
-- turn only saves work: the revision keeps writes right. So the queue is neither synced nor
-- replicated, and a process that falls silent is passed over.
local batch = require('batch')
local keys = require('keys')

local PATIENCE_MS = 50

local turns = {}

local function save(queue)
  if queue[1] then
    batch.locally('SET', keys.turns, cmsgpack.pack(queue), 'PX', PATIENCE_MS)
  else
    batch.locally('DEL', keys.turns)
  end
end

-- The queue: { writer, when it was last heard } for each that still counts.
function turns.read(now)
  local queue, stored = {}, redis.call('GET', keys.turns)
  for _, turn in ipairs(stored and cmsgpack.unpack(stored) or {}) do
    if math.abs(now - turn[2]) < PATIENCE_MS * 1000 then
      queue[#queue + 1] = turn
    end
  end
  return queue
end

-- Keeps a writer's place, or gives it the last. Returns how many are ahead of it.
function turns.join(queue, writer, now)
  local place = 1
  while queue[place] and queue[place][1] ~= writer do
    place = place + 1
  end
  queue[place] = { writer, now }
  save(queue)
  return place - 1
end

-- Ends the turn of the first in the queue, if there is one.
function turns.leave(queue)
  if table.remove(queue, 1) then
    save(queue)
  end
end

return turns
