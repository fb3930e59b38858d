MERGE INTO articles old
USING json_to_recordset($2::json) new (
  id bigint, author text, groups text[], upvotes bigint, downvotes bigint, score bigint,
  create_time bigint, vote_close_time bigint, deleted boolean,
  title text, link text, update_time bigint
) ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  groups = new.groups, upvotes = new.upvotes, downvotes = new.downvotes, score = new.score,
  deleted = new.deleted,
  title = coalesce(new.title, old.title),
  update_time = coalesce(instant(new.update_time), old.update_time)
WHEN NOT MATCHED THEN INSERT (
  id, author, groups, upvotes, downvotes, score, deleted, title, link,
  create_time, vote_close_time, update_time
) VALUES (
  id, author, groups, upvotes, downvotes, score, deleted, title, link,
  instant(create_time), instant(vote_close_time), instant(update_time)
)
