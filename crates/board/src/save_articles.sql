MERGE INTO articles old
USING (SELECT *, ARRAY(SELECT jsonb_array_elements_text(groups)) AS names FROM changed) new
ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  groups = new.names, upvotes = new.upvotes, downvotes = new.downvotes, score = new.score,
  deleted = new.deleted, author = new.author,
  title = coalesce(new.title, old.title), link = coalesce(new.link, old.link),
  update_time = coalesce(instant(new.update_time), old.update_time)
WHEN NOT MATCHED THEN INSERT (
  id, author, groups, upvotes, downvotes, score, deleted, title, link,
  create_time, vote_close_time, update_time,
  base_upvotes, base_downvotes, import_scope, import_key, import_digest
) VALUES (
  id, author, names, upvotes, downvotes, score, deleted, title, link,
  instant(create_time), instant(vote_close_time), instant(update_time),
  coalesce(base_upvotes, 0), coalesce(base_downvotes, 0), import_scope, import_key, import_digest
)
