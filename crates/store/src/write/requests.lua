-- Remembers, for an hour, the number that a call with a request ID produced.
local keys = require('keys')

local requests = {}
local remembered = {}

-- The key for a user's request ID in calls of one kind on one subject; nil with no request ID.
function requests.key(kind, subject, user, request_id)
  if request_id ~= '' then
    return keys.request .. keys.pair(user, kind .. ':' .. keys.pair(subject, request_id))
  end
end

-- What the first call produced, or nil if this is the first.
function requests.recall(key)
  return key and (remembered[key] or tonumber(redis.call('GET', key)))
end

function requests.remember(key, number)
  if key then
    remembered[key] = number
  end
end

function requests.commit()
  for key, number in pairs(remembered) do
    redis.call('SET', key, number, 'EX', '3600')
  end
end

return requests
