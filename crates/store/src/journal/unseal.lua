-- Claims some of what a flush has sealed, since Postgres refused a row that it may be about.
--
-- Reply  whether more is left
local batch = require('batch')
local keys = require('keys')
local parking = require('parking')

return batch.each(function()
  for _, key in ipairs(redis.call('HRANDFIELD', keys.sealed, 50)) do
    parking.claim(key)
  end
  return redis.call('EXISTS', keys.sealed) == 1
end)
