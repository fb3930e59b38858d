-- Threads of two levels on some subject: comments, replies, likes and heat.
--
-- Deleting a thread marks only its top comment, so it costs the same with any number of replies.
-- A reply is live only while its top comment is.
local keys = require('keys')
local marks = require('marks')
local records = require('records')

-- Lifts a pinned comment above any heat.
local PINNED = 2 ^ 48

local likes = marks.kind(keys.likes)
local repliers = marks.kind(keys.repliers)

-- `place_top(comment, put)` names the lists that a live top-level comment is in.
return function(place_top)
  local comments = records.kind(keys.comment, function(comment, put)
    if comment.deleted then
      return
    elseif comment.parent_id then
      put(keys.replies, keys.number(comment.parent_id), -comment.create_time)
    else
      place_top(comment, put)
    end
  end)

  local threads = { comments = comments }

  -- Stores a comment's state, and its content if given.
  function threads.save(id, comment, content)
    comment.heat = comment.like_count + 2 * comment.replier_count + comment.title_weight
      + (comment.pinned and PINNED or 0)
    comments:put(id, comment, content)
  end

  -- A live comment on `subject`, then its thread's top comment and the ID of that; or nothing.
  function threads.find(subject, id)
    local comment = comments:get(id)
    if comment and comment.subject == subject and not comment.deleted then
      local top_id = comment.parent_id and keys.number(comment.parent_id) or id
      local top = comment.parent_id and comments:get(top_id) or comment
      if not top.deleted then
        return comment, top, top_id
      end
    end
  end

  -- Whether `user` likes a comment. May miss.
  function threads.is_liked(id, comment, user)
    return likes:get(id, user, comment.like_count == 0) or false
  end

  function threads.set_liked(id, comment, user, liked)
    if liked ~= threads.is_liked(id, comment, user) then
      likes:put(id, user, liked or nil)
      comment.like_count = comment.like_count + (liked and 1 or -1)
      threads.save(id, comment)
    end
  end

  -- Prepares to count a reply by `user` in or out of a thread, which may miss. Returns the function
  -- that does it, given 1 or -1. Each other person adds to the heat once, and the author never.
  function threads.reply_counter(top_id, top, user)
    local before = user ~= top.author
      and (repliers:get(top_id, user, top.replier_count == 0) or 0)
    return function(step)
      if before then
        local after = before + step
        repliers:put(top_id, user, after > 0 and after or nil)
        top.replier_count = top.replier_count + math.min(after, 1) - math.min(before, 1)
      end
      top.reply_count = top.reply_count + step
      threads.save(top_id, top)
    end
  end

  -- A comment as `user` sees it: a `Row`. May miss, unless `is_liked` came first.
  function threads.row(id, user)
    return comments:row(id, threads.is_liked(id, comments:get(id), user) or nil)
  end

  return threads
end
