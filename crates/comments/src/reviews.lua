-- Threads on games: the lists that a top-level comment is in, and what it adds to its game and to
-- its author's reviewed shelf.
local call = require('call')
local games = require('games')
local keys = require('keys')
local players = require('players')
local ratings = require('ratings')
local threads_placed_by = require('threads')

local reviews = {}

reviews.threads = threads_placed_by(function(comment, put)
  local game_id, time = comment.subject, comment.create_time
  put(keys.comments_hot, game_id, comment.heat)
  put(keys.comments_new, game_id, time)
  if comment.stars then
    local starred = string.format('%d', comment.stars) .. game_id
    put(keys.starred_hot, starred, comment.heat)
    put(keys.starred_new, starred, time)
  end
  put(keys.user_comments, comment.author, time, true)
  put(keys.user_game_comments, keys.pair(comment.author, game_id), time)
end)

-- The live comment that an operation's `game_id` and `id` name. Refuses if either is not there.
function reviews.find(op)
  local comment = reviews.threads.find(op.game_id, op.id)
  if not comment then
    games.find(op.game_id)
    call.refuse('comment_not_found')
  end
  return comment
end

-- Counts a comment's stars in or out of the game's lists by stars.
function reviews.count_stars(game, stars, step)
  if stars then
    game.starred_comment_counts[stars] = game.starred_comment_counts[stars] + step
  end
end

-- Counts a top-level comment in or out of its game and its author's reviewed shelf.
function reviews.count(game, player, comment, step)
  game.comment_count = game.comment_count + step
  game.pinned_count = game.pinned_count + (comment.pinned and step or 0)
  reviews.count_stars(game, comment.stars, step)

  local left = (player.review_count or 0) + step
  player.review_count = left > 0 and left or nil
  local latest = math.max(player.review_time or 0, step > 0 and comment.create_time or 0)
  player.review_time = left > 0 and latest or nil
end

-- Stores a comment's game, and its author's mark on that game.
function reviews.save(comment, game, player)
  games.records:put(comment.subject, game)
  players.put(comment.subject, comment.author, player)
end

-- Deletes a comment that is not yet deleted itself, and with `void_rating` drops its author's
-- rating too. May miss.
function reviews.delete(id, comment, void_rating)
  local threads, game = reviews.threads, games.find(comment.subject)
  local top_id = comment.parent_id and keys.number(comment.parent_id)
  local count_reply = top_id and threads.reply_counter(top_id, threads.comments:get(top_id), comment.author)
  local player = (void_rating or not count_reply) and players.get(comment.subject, comment.author)

  comment.deleted = true
  threads.save(id, comment)
  if count_reply then
    count_reply(-1)
  else
    reviews.count(game, player, comment, -1)
  end
  if void_rating then
    ratings.set(game, player, nil)
  end
  if player then
    reviews.save(comment, game, player)
  end
end

return reviews
