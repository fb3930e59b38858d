MERGE INTO articles old
USING json_to_recordset($2::json) new (
  id bigint, author text, groups text[], upvotes bigint, downvotes bigint, score bigint,
  create_time bigint, vote_close_time bigint, deleted boolean,
  title text, link text, update_time bigint,
  base_upvotes bigint, base_downvotes bigint, import_key uuid, import_digest bigint
) ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  groups = new.groups, upvotes = new.upvotes, downvotes = new.downvotes, score = new.score,
  deleted = new.deleted, author = new.author,
  title = coalesce(new.title, old.title), link = coalesce(new.link, old.link),
  update_time = coalesce(instant(new.update_time), old.update_time)
WHEN NOT MATCHED THEN INSERT (
  id, author, groups, upvotes, downvotes, score, deleted, title, link,
  create_time, vote_close_time, update_time,
  base_upvotes, base_downvotes, import_key, import_digest
) VALUES (
  id, author, groups, upvotes, downvotes, score, deleted, title, link,
  instant(create_time), instant(vote_close_time), instant(update_time),
  coalesce(base_upvotes, 0), coalesce(base_downvotes, 0), import_key, import_digest
)
