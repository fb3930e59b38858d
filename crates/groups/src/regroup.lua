-- Adds an article to groups and takes it out of others.
--
-- Op     { id, user, moderator, add, remove, limit }
-- Reply  the article's groups
local articles = require('articles')
local call = require('call')
local groups = require('groups')
local write = require('write')

-- The names that are not among `others`, and those that are.
local function sift(names, others)
  local is_other, absent, present = {}, {}, {}
  for _, name in ipairs(others) do
    is_other[name] = true
  end
  for _, name in ipairs(names) do
    table.insert(is_other[name] and present or absent, name)
  end
  return absent, present
end

return write(function(op)
  local article = articles.owned(op.id, op.user, op.moderator)
  local kept, left = sift(article.groups, op.remove)
  local joined = sift(op.add, article.groups)
  if #kept + #joined > op.limit then
    call.refuse('too_many_groups')
  end
  groups.need(left)
  groups.need(joined)

  if left[1] or joined[1] then
    for _, name in ipairs(joined) do
      table.insert(kept, name)
    end
    article.groups = kept
    articles.save(op.id, article)
    groups.count(left, -1)
    groups.count(joined, 1)
  end
  return article.groups
end)
