-- Takes an erased user out of a comment. Their own is deleted and left with no author and no words,
-- and an answer to them no longer names them.
--
-- Op  { id, erased }
local reviews = require('reviews')
local write = require('write')

local threads = reviews.threads

return write(function(op)
  local comment = threads.comments:get(op.id)
  local words = threads.comments:content(op.id)
  if comment.author == op.erased then
    if not comment.deleted then
      reviews.delete(op.id, comment)
    end
    comment.author, comment.title_weight, comment.stars = '', 0, nil
    words.text, words.author_title, words.reply_to = '', '', ''
  elseif words.reply_to == op.erased then
    words.reply_to = ''
  end
  threads.save(op.id, comment, words)
end)
