-- Posts a comment, with the rating that its stars give, or a reply.
--
-- Op     { game_id, user, author_title, title_weight, text, stars, parent_id, request_id, quota,
--        history }; `history` is an imported comment's `History`
-- Reply  a `Created`, or for an imported comment its number
local call = require('call')
local games = require('games')
local ids = require('ids')
local keys = require('keys')
local players = require('players')
local quotas = require('quotas')
local ratings = require('ratings')
local requests = require('requests')
local reviews = require('reviews')
local write = require('write')

local threads = reviews.threads

local function create(op, parent_id, reply_to)
  local history = op.history or {}
  local id, time = keys.number(ids.mint()), history.create_time or call.now
  local comment = {
    subject = op.game_id,
    parent_id = parent_id,
    author = op.user,
    title_weight = op.title_weight,
    stars = op.stars,
    like_count = history.counts or 0,
    reply_count = 0,
    replier_count = 0,
    pinned = false,
    create_time = time,
    deleted = false,
  }
  threads.save(id, comment, {
    text = op.text,
    author_title = op.author_title,
    reply_to = reply_to,
    update_time = time,
    base_likes = history.counts,
    import_key = history.import_key,
    import_digest = history.import_digest,
  })
  return id, comment
end

local function post_reply(op)
  local answered, top, top_id = threads.find(op.game_id, op.parent_id)
  if not answered then
    call.refuse('parent_not_found')
  end
  local count_reply = threads.reply_counter(top_id, top, op.user)

  local id = create(op, tonumber(top_id), answered.author)
  count_reply(1)
  return id
end

local function post_review(op, game)
  local player = players.get(op.game_id, op.user)

  local id, comment = create(op, nil, '')
  reviews.count(game, player, comment, 1)
  -- An imported review may be older than the rating that stands.
  if op.stars and (not op.history or comment.create_time >= (player.rate_time or 0)) then
    ratings.set(game, player, op.stars, comment.create_time)
  end
  reviews.save(comment, game, player)
  return id
end

return write(function(op)
  local request = requests.key('comment', op.game_id, op.user, op.request_id)
  local first = requests.recall(request)
  if first then
    return { repeated = keys.number(first) }
  end
  local game = games.find(op.game_id)
  games.check_unlocked(game)
  quotas.spend(op.user, op.quota)

  local id = op.parent_id and post_reply(op) or post_review(op, game)
  if op.history then
    threads.comments:park(id)
    return tonumber(id)
  end
  requests.remember(request, tonumber(id))
  return { new = threads.comments:row(id) }
end)
