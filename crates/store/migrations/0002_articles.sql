CREATE TABLE articles (
  id bigint PRIMARY KEY,
  author text COLLATE "C" NOT NULL,
  title text NOT NULL,
  link text NOT NULL,
  text text NOT NULL DEFAULT '',
  groups text[] NOT NULL,
  upvotes bigint NOT NULL,
  downvotes bigint NOT NULL,
  votes bigint GENERATED ALWAYS AS (upvotes - downvotes) STORED,
  score bigint NOT NULL,
  create_time timestamptz NOT NULL,
  update_time timestamptz NOT NULL,
  vote_close_time timestamptz NOT NULL,
  deleted boolean NOT NULL,
  base_upvotes bigint NOT NULL DEFAULT 0,
  base_downvotes bigint NOT NULL DEFAULT 0,
  import_scope bigint,
  import_key bigint,
  import_digest bigint
);
COMMENT ON TABLE articles IS 'Every article. A deleted one stays, marked; an erased one has no author or words.';
COMMENT ON COLUMN articles.base_upvotes IS 'Imported upvotes, which have no rows in article_votes.';
COMMENT ON COLUMN articles.import_key IS 'With import_scope, tells which row of which source it was imported from.';
CREATE INDEX articles_by_import_key ON articles (import_scope, import_key) WHERE import_key IS NOT NULL;
CREATE INDEX articles_of_author_deleted ON articles (author) WHERE deleted;
CREATE INDEX articles_by_score ON articles (score, id) WHERE NOT deleted;
CREATE INDEX articles_by_time ON articles (create_time, id) WHERE NOT deleted;
CREATE INDEX articles_by_votes ON articles (votes, id) WHERE NOT deleted;
CREATE INDEX articles_of_author_by_score ON articles (author, score, id) WHERE NOT deleted;
CREATE INDEX articles_of_author_by_time ON articles (author, create_time, id) WHERE NOT deleted;
CREATE INDEX articles_of_author_by_votes ON articles (author, votes, id) WHERE NOT deleted;

CREATE TABLE article_votes (
  article_id bigint,
  user_id text COLLATE "C",
  vote smallint NOT NULL CHECK (vote IN (-1, 1)),
  PRIMARY KEY (article_id, user_id)
);
COMMENT ON TABLE article_votes IS 'The votes that stand: 1 is up and -1 is down.';
CREATE INDEX article_votes_of_user ON article_votes (user_id);

CREATE TABLE article_links (
  period bigint,
  link_hash text COLLATE "C",
  article_id bigint NOT NULL,
  PRIMARY KEY (period, link_hash)
);
COMMENT ON TABLE article_links IS 'Finds duplicate links. A period is the 28 days in which voting closes.';

CREATE TABLE groups (
  name text COLLATE "C" PRIMARY KEY,
  article_count bigint NOT NULL
);
COMMENT ON TABLE groups IS 'The groups that have articles.';
CREATE INDEX groups_by_size ON groups (article_count, name);

CREATE TABLE article_groups (
  article_id bigint,
  group_name text COLLATE "C",
  score bigint NOT NULL,
  votes bigint NOT NULL,
  create_time timestamptz NOT NULL,
  PRIMARY KEY (article_id, group_name)
);
COMMENT ON TABLE article_groups IS 'Each live article in each of its groups, with what it is ranked by.';
CREATE INDEX article_groups_by_score ON article_groups (group_name, score, article_id);
CREATE INDEX article_groups_by_time ON article_groups (group_name, create_time, article_id);
CREATE INDEX article_groups_by_votes ON article_groups (group_name, votes, article_id);
