-- Uses up one of a user's quota, for a write that is made in another partition.
--
-- Op  { user, quota }
local quotas = require('quotas')
local write = require('write')

return write(function(op)
  quotas.spend(op.user, op.quota)
end)
