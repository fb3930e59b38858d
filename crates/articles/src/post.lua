-- Posts an article with its author's upvote, or imports one with the votes that it had.
--
-- Op     { user, title, link, link_hash, text, groups, vote_window, request_id, quota, history };
--        `history` is an imported article's `History`
-- Reply  a `Created`, or for an imported article its number
local articles = require('articles')
local call = require('call')
local groups = require('groups')
local ids = require('ids')
local keys = require('keys')
local links = require('links')
local quotas = require('quotas')
local requests = require('requests')
local write = require('write')

local function create(op, id, time)
  local history = op.history or {}
  local upvotes, downvotes = unpack(history.counts or {})
  articles.save(id, {
    author = op.user,
    groups = op.groups,
    upvotes = upvotes or 1,
    downvotes = downvotes or 0,
    create_time = time,
    vote_close_time = time + op.vote_window,
    deleted = false,
  }, {
    title = op.title,
    link = op.link,
    has_text = op.text ~= '',
    update_time = time,
    base_upvotes = upvotes,
    base_downvotes = downvotes,
    import_key = history.import_key,
    import_digest = history.import_digest,
  })
  if op.text ~= '' then
    articles.texts:put(id, { text = op.text })
  end
  if not op.history then
    articles.votes:start(id)
    articles.votes:put(id, op.user, 1)
  end
  groups.count(op.groups, 1)
end

return write(function(op)
  local request = requests.key('post', '', op.user, op.request_id)
  local first = requests.recall(request)
  if first then
    return { repeated = keys.number(first) }
  end
  quotas.spend(op.user, op.quota)
  local time = op.history and op.history.create_time or call.now
  local closes = time + op.vote_window
  local has_open_link = op.link_hash and closes > call.now
  local duplicate = has_open_link and links.find_open(op.link_hash, closes)
  if duplicate and not op.history then
    call.refuse({ duplicate_link = duplicate })
  end
  groups.need(op.groups)

  local number = ids.mint()
  local id = keys.number(number)
  create(op, id, time)
  if has_open_link and not duplicate then
    links.add(op.link_hash, number, closes)
  end
  if op.history then
    articles.records:park(id)
    return number
  end
  requests.remember(request, number)
  return { new = articles.records:row(id, 1) }
end)
