-- Posts an article with its author's upvote.
--
-- Op     { user, title, link, text, groups, vote_window, request_id }
-- Reply  a `Created`
local articles = require('articles')
local call = require('call')
local groups = require('groups')
local ids = require('ids')
local keys = require('keys')
local requests = require('requests')
local write = require('write')

return write(function(op)
  local request = requests.key('post', '', op.user, op.request_id)
  local first = requests.recall(request)
  if first then
    return { repeated = keys.number(first) }
  end
  groups.need(op.groups)

  local number = ids.mint()
  local id = keys.number(number)
  articles.save(id, {
    author = op.user,
    groups = op.groups,
    upvotes = 1,
    downvotes = 0,
    create_time = call.now,
    vote_close_time = call.now + op.vote_window,
    deleted = false,
  }, { title = op.title, link = op.link, has_text = op.text ~= '', update_time = call.now })
  if op.text ~= '' then
    articles.texts:put(id, { text = op.text })
  end
  articles.votes:start(id)
  articles.votes:put(id, op.user, 1)
  groups.count(op.groups, 1)
  requests.remember(request, number)
  return { new = articles.records:row(id, 1) }
end)
