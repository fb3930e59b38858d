CREATE TABLE comments (
  id bigint PRIMARY KEY,
  partition smallint NOT NULL,
  game_id text COLLATE "C" NOT NULL,
  parent_id bigint,
  author text COLLATE "C" NOT NULL,
  author_title text NOT NULL,
  title_weight integer NOT NULL,
  reply_to text COLLATE "C" NOT NULL,
  text text NOT NULL,
  stars smallint CHECK (stars BETWEEN 1 AND 5),
  like_count bigint NOT NULL,
  reply_count bigint NOT NULL,
  replier_count bigint NOT NULL,
  pinned boolean NOT NULL,
  heat bigint NOT NULL,
  create_time timestamptz NOT NULL,
  update_time timestamptz NOT NULL,
  deleted boolean NOT NULL,
  deleted_itself boolean NOT NULL,
  base_likes bigint NOT NULL DEFAULT 0,
  import_scope bigint,
  import_key bigint,
  import_digest bigint
);
COMMENT ON TABLE comments IS
  'Every comment and reply. A deleted one stays, marked, with its replies; an erased one has no author or words.';
COMMENT ON COLUMN comments.base_likes IS 'Imported likes, which have no rows in comment_likes.';
COMMENT ON COLUMN comments.import_key IS 'With import_scope, tells which row of which source it was imported from.';
COMMENT ON COLUMN comments.parent_id IS 'The thread''s top comment; null for a top-level comment.';
COMMENT ON COLUMN comments.deleted_itself IS 'False for a reply that went only because its thread did.';
COMMENT ON COLUMN comments.replier_count IS 'Other people with a live reply in the thread.';
COMMENT ON COLUMN comments.heat IS 'like_count + 2 × replier_count + title_weight, and 2^48 more if pinned.';
-- A game's whole list is merged from its six lists by stars, which spares each write two indexes.
CREATE INDEX comments_by_heat ON comments (game_id, coalesce(stars, 0), heat, id)
  WHERE parent_id IS NULL AND NOT deleted;
CREATE INDEX comments_by_time ON comments (game_id, coalesce(stars, 0), create_time, id)
  WHERE parent_id IS NULL AND NOT deleted;
CREATE INDEX comments_in_thread ON comments (parent_id, (-micros(create_time)), id)
  WHERE parent_id IS NOT NULL AND NOT deleted_itself;
CREATE INDEX comments_of_author ON comments (author, partition, create_time, id)
  WHERE parent_id IS NULL AND NOT deleted;
CREATE INDEX comments_of_author_on_game ON comments (game_id, author, create_time, id)
  WHERE parent_id IS NULL AND NOT deleted;
CREATE INDEX comments_of_author_unlisted ON comments (author) WHERE parent_id IS NOT NULL OR deleted;
CREATE INDEX comments_to_user ON comments (reply_to) WHERE parent_id IS NOT NULL;
CREATE INDEX comments_by_import_key ON comments (import_scope, import_key) WHERE import_key IS NOT NULL;

CREATE TABLE comment_likes (
  comment_id bigint,
  user_id text COLLATE "C",
  PRIMARY KEY (comment_id, user_id)
);
COMMENT ON TABLE comment_likes IS 'The likes that stand.';
CREATE INDEX comment_likes_of_user ON comment_likes (user_id);

CREATE TABLE comment_repliers (
  comment_id bigint,
  user_id text COLLATE "C",
  reply_count bigint NOT NULL,
  PRIMARY KEY (comment_id, user_id)
);
COMMENT ON TABLE comment_repliers IS 'How many live replies each other person has in a thread.';
