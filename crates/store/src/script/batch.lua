-- How every script is called.
--
-- KEYS    the partition's prefix, then the prefix of each family that the script names
-- ARGV    the server's history, the cache TTL in ms, 1 if the caller will wait for a replica,
--         then each operation in MessagePack
-- Result  one MessagePack value for each operation, or the error UNOPENED
local head = require('head')
local keys = require('keys')

local batch = { server = ARGV[1], cache_ttl = ARGV[2], replicated = ARGV[3] == '1' }

-- The TTL of a key that a call will come back for. However short the cache TTL is, it covers the
-- call's wait for its next batch, or the call would start over for ever.
function batch.ttl_in_use()
  return tonumber(batch.cache_ttl) < 5000 and '5000' or batch.cache_ttl
end

-- Answers each operation with `handle(op)`, whether or not the partition is open.
function batch.unguarded(handle)
  local replies = {}
  for i = 4, #ARGV do
    replies[i - 3] = cmsgpack.pack(handle(cmsgpack.unpack(ARGV[i])))
  end
  return replies
end

-- Answers each operation with `handle(op)`, then calls `finish` if there is one. Nothing runs
-- until the partition has taken an epoch on this server.
function batch.each(handle, finish)
  if head.server ~= batch.server then
    return redis.error_reply('UNOPENED the partition has no epoch on this server')
  end
  local replies = batch.unguarded(handle)
  if finish then
    finish()
  end
  return replies
end

-- Calls `command` on `key` with any number of arguments, even none, in pieces that `unpack` can take
-- and that keep pairs together. Returns the pieces' replies as one list, if they are lists.
function batch.spread(command, key, args)
  if args[1] and #args <= 1000 then
    return redis.call(command, key, unpack(args))
  end
  local replies = {}
  for from = 1, #args, 1000 do
    local piece = redis.call(command, key, unpack(args, from, math.min(from + 999, #args)))
    for _, reply in ipairs(type(piece) == 'table' and piece or {}) do
      replies[#replies + 1] = reply
    end
  end
  return replies
end

-- Runs a command that neither the append-only file nor a replica gets, so it costs no sync. It is
-- for keys that are good for one epoch at most.
function batch.locally(...)
  redis.set_repl(redis.REPL_NONE)
  redis.call(...)
  redis.set_repl(redis.REPL_ALL)
end

-- Looks at about `count` of Redis's keys, and returns the next cursor and those of the partition.
function batch.scan(cursor, count)
  return unpack(redis.call('SCAN', cursor, 'MATCH', keys.partition .. '*', 'COUNT', count))
end

return batch
