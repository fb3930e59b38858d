-- Articles, with their texts and votes, and the rankings that they are in.
local call = require('call')
local groups = require('groups')
local keys = require('keys')
local marks = require('marks')
local records = require('records')

-- 200 votes are worth one day.
local SECONDS_PER_VOTE = 432

local function place(article, put)
  if article.deleted then
    return
  end
  local score, time, votes = article.score, article.create_time, article.upvotes - article.downvotes
  put(keys.site_score, '', score)
  put(keys.site_new, '', time, true)
  put(keys.site_top, '', votes)
  put(keys.author_score, article.author, score)
  put(keys.author_new, article.author, time, true)
  put(keys.author_top, article.author, votes)
  for _, group in ipairs(article.groups) do
    put(keys.group_score, group, score)
    put(keys.group_new, group, time)
    put(keys.group_top, group, votes)
  end
end

local articles = {
  records = records.kind(keys.article, place),
  texts = records.kind(keys.article_text),
  votes = marks.kind(keys.votes),
}

-- A live article's state. Refuses if there is none.
function articles.live(id)
  local article = articles.records:get(id)
  if not article or article.deleted then
    call.refuse('article_not_found')
  end
  return article
end

-- The state of a live article that `user` wrote, or that anyone wrote if `moderator` is set.
function articles.owned(id, user, moderator)
  local article = articles.live(id)
  if article.author ~= user and not moderator then
    call.refuse('not_author')
  end
  return article
end

-- Stores an article's state, and its headline if given.
function articles.save(id, article, headline)
  local votes = article.upvotes - article.downvotes
  article.score = math.floor(article.create_time / 1000000) + SECONDS_PER_VOTE * votes
  articles.records:put(id, article, headline)
end

local function count(article, vote, step)
  if vote then
    local counter = vote == 1 and 'upvotes' or 'downvotes'
    article[counter] = article[counter] + step
  end
end

-- Sets a user's vote to 1, -1 or nil. May miss.
function articles.vote(id, article, user, vote)
  local before = articles.votes:get(id, user)
  if before ~= vote then
    count(article, before, -1)
    count(article, vote, 1)
    articles.votes:put(id, user, vote)
    articles.save(id, article)
  end
end

-- Deletes a live article, which takes it out of its groups. May miss.
function articles.delete(id, article)
  groups.need(article.groups)
  article.deleted = true
  articles.save(id, article)
  groups.count(article.groups, -1)
end

return articles
