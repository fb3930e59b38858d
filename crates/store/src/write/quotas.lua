-- Limits how fast a user writes, across all replicas of a service.
--
-- A quota's key holds the time at which it is whole again. Each use moves that time on by one
-- interval, and is refused if it would then lie more than the period ahead.
local call = require('call')
local keys = require('keys')

local quotas = {}
local whole_at, pending_key, pending_time = {}, nil, nil

-- Uses up one of `user`'s `Quota`, if there is one and the operation succeeds. Ends the operation
-- if none is left, so it goes with the checks.
function quotas.spend(user, quota)
  if quota then
    local key = keys.quota .. keys.pair(user, quota.name)
    local time = math.max(whole_at[key] or tonumber(redis.call('GET', key)) or 0, call.now) + quota.interval
    if time - call.now > quota.period then
      call.limit(time - call.now - quota.period)
    end
    pending_key, pending_time = key, time
  end
end

function quotas.settle(succeeded)
  if pending_key and succeeded then
    whole_at[pending_key] = pending_time
  end
  pending_key = nil
end

function quotas.commit()
  for key, time in pairs(whole_at) do
    redis.call('SET', key, string.format('%d', time), 'PXAT', string.format('%d', time / 1000 + 1))
  end
end

return quotas
