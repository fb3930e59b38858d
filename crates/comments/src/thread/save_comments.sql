MERGE INTO comments old
USING changed new ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  stars = new.stars, like_count = new.like_count, reply_count = new.reply_count,
  replier_count = new.replier_count, pinned = new.pinned, heat = new.heat,
  deleted = old.deleted OR new.deleted, deleted_itself = new.deleted,
  author = new.author, title_weight = new.title_weight,
  text = coalesce(new.text, old.text), reply_to = coalesce(new.reply_to, old.reply_to),
  author_title = coalesce(new.author_title, old.author_title),
  update_time = coalesce(instant(new.update_time), old.update_time)
WHEN NOT MATCHED THEN INSERT (
  id, partition, game_id, parent_id, author, title_weight, stars, like_count, reply_count,
  replier_count, pinned, heat, deleted, deleted_itself, text, author_title, reply_to,
  create_time, update_time, base_likes, import_scope, import_key, import_digest
) VALUES (
  id, $1, subject, parent_id, author, title_weight, stars, like_count, reply_count,
  replier_count, pinned, heat, deleted, deleted, text, author_title, reply_to,
  instant(create_time), instant(update_time), coalesce(base_likes, 0),
  import_scope, import_key, import_digest
)
