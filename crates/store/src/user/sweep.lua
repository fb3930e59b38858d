-- Takes an erased user's ID out of a stretch of the partition's keys.
--
-- Op     { cursor, erased, doomed }; `doomed` are keys of the user's that the step before found
-- Reply  { the epoch, the next cursor, the names of the keys that may be the user's }
local batch = require('batch')
local head = require('head')
local keys = require('keys')

-- A set of marks may remember that the user has none, or that it is loaded up to them.
local function forget(key, user)
  local header, mark = unpack(redis.call('HMGET', key, '', user))
  if header == '>' .. user then
    redis.call('HSET', key, '', '>')
  end
  if mark == '' and redis.call('HEXISTS', key, 'version') == 0 then
    redis.call('HDEL', key, user)
  end
end

-- Whether a flushed key only says that there is nothing under its name, which may be the user's
-- word for a group.
local function is_vacant(key, kind)
  return redis.call('PTTL', key) >= 0 and (kind == 'hash' and redis.call('HGET', key, 'state') == ''
    or kind == 'zset' and redis.call('ZCOUNT', key, '(-inf', '(+inf') == 0)
end

return batch.each(function(op)
  for _, key in ipairs(op.doomed) do
    if not redis.call('HGET', keys.pins, key) then
      redis.call('UNLINK', key)
    end
  end
  if not op.cursor then
    return { head.epoch, '0', {} }
  end

  local cursor, found = batch.scan(op.cursor, 400)
  local suspects = {}
  for _, key in ipairs(found) do
    local kind = redis.call('TYPE', key).ok
    if is_vacant(key, kind) then
      redis.call('DEL', key)
    elseif kind == 'hash' and key ~= keys.head then
      forget(key, op.erased)
    end
    if key ~= keys.blocked .. op.erased and key:find(op.erased, 1, true) then
      suspects[#suspects + 1] = keys.name(key)
    end
  end
  return { head.epoch, cursor, suspects }
end)
