-- Gives the partition a new epoch on this server. The caller holds its row lock in Postgres.
--
-- Op     { installation, epoch, current_epoch, watermark_epoch, watermark, flush_time, cursor }
-- Reply  an `Opening`
local batch = require('batch')
local head = require('head')
local keys = require('keys')

-- Whether Redis has everything that Postgres has. An epoch is one unbroken history, and each
-- began with this same check.
local function has_caught_up(op)
  return head.epoch
    and (head.epoch > op.watermark_epoch
      or head.epoch == op.watermark_epoch and head.sequence >= op.watermark)
end

-- Deletes a stretch of the partition's keys, and returns the next cursor. The head keeps only the
-- claim, so nothing is served meanwhile and an interrupted sweep starts again.
local function sweep(op)
  local cursor, found = batch.scan(op.cursor, 1000)
  for _, key in ipairs(found) do
    redis.call('UNLINK', key)
  end
  redis.call('DEL', keys.head)
  redis.call('HSET', keys.head, 'claim', op.epoch)
  return cursor
end

return batch.unguarded(function(op)
  local installation, claim, flushed =
    unpack(redis.call('HMGET', keys.head, 'installation', 'claim', 'flushed'))
  if installation and installation ~= op.installation then
    return 'foreign'
  elseif flushed and tonumber(flushed) > op.watermark then
    return 'postgres_behind'
  elseif head.server == batch.server and head.epoch == op.current_epoch and has_caught_up(op) then
    return 'already_open'
  elseif (tonumber(claim) or 0) > op.epoch then
    return 'superseded'
  end

  local outcome = 'kept'
  if not has_caught_up(op) then
    local cursor = sweep(op)
    if cursor ~= '0' then
      return { sweeping = cursor }
    end
    local at = op.watermark
    redis.call('HSET', keys.head, 'sequence', at, 'cut', at, 'released', at, 'flushed', at,
      'generation', at, 'flush_time', op.flush_time)
    outcome = 'rebuilt'
  end
  -- The lease goes, since another copy of this Redis may have handed out its IDs.
  redis.call('HDEL', keys.head, 'next_id', 'last_id', 'spare_first', 'spare_last')
  redis.call('HSET', keys.head, 'installation', op.installation, 'server', batch.server,
    'epoch', op.epoch, 'claim', op.epoch)
  return outcome
end)
