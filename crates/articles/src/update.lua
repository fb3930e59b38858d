-- Edits an article's title and text. What is nil stays.
--
-- Op     { id, user, title, text, needs_link }; `needs_link` if the new text is blank
-- Reply  { the article's `Row`, its text }
local articles = require('articles')
local call = require('call')
local write = require('write')

return write(function(op)
  local article = articles.owned(op.id, op.user)
  local headline = articles.records:content(op.id)
  if op.needs_link and headline.link == '' then
    call.refuse('nothing_left')
  end
  local vote = articles.votes:get(op.id, op.user)
  local old_text = headline.has_text and articles.texts:get(op.id).text or ''

  local title, text = op.title or headline.title, op.text or old_text
  if text ~= old_text then
    articles.texts:put(op.id, { text = text })
  end
  if text ~= old_text or title ~= headline.title then
    headline.title, headline.has_text, headline.update_time = title, text ~= '', call.now
    articles.save(op.id, article, headline)
  end
  return { articles.records:row(op.id, vote), text }
end)
