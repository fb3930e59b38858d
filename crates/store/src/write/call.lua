-- The operation being run: its time, and the ways in which it can end early.
--
-- An operation checks first and changes after. Stopping once it has changed something is a bug,
-- and fails the whole batch before anything reaches Redis.
local call = {
  -- Microseconds since 1970. Each operation of a batch gets a later one.
  now = nil,
  changed = false,
  -- The `Outcome` of an operation that stopped early.
  outcome = nil,
}

local function stop(outcome)
  assert(not call.changed, 'an operation stopped after it had made a change')
  call.outcome = outcome
  error('stopped', 0)
end

-- Ends the operation with one of its script's refusals.
function call.refuse(refusal)
  stop({ refused = refusal })
end

-- Ends the operation because its user must wait so many microseconds.
function call.limit(wait)
  stop({ limited = wait })
end

-- Ends the operation with a `Miss`. The caller loads what is missing and runs it again.
function call.miss(what)
  stop({ missing = what })
end

return call
