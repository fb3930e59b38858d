-- Withdraws an erased user's like, even from a comment that is deleted.
--
-- Op  { id, erased }
local reviews = require('reviews')
local write = require('write')

local threads = reviews.threads

return write(function(op)
  threads.set_liked(op.id, threads.comments:get(op.id), op.erased, false)
end)
