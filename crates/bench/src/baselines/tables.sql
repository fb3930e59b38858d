-- The plain design's own copy of the data, with an index for each of its queries and no other.
CREATE SCHEMA plain;
CREATE TABLE plain.articles AS
  SELECT id, title, link, author, groups, votes, score, micros(create_time) AS time, vote_close_time FROM articles;
CREATE TABLE plain.article_groups AS SELECT article_id, group_name, score FROM article_groups;
CREATE TABLE plain.votes AS SELECT article_id, user_id, vote::int FROM article_votes;
CREATE TABLE plain.comments AS
  SELECT id, game_id, author, text, like_count, micros(create_time) AS time FROM comments;
CREATE TABLE plain.likes AS SELECT comment_id, user_id FROM comment_likes;
CREATE TABLE plain.games AS SELECT id, popularity, comment_count, star_counts FROM games;
CREATE TABLE plain.ratings (game_id text COLLATE "C", user_id text COLLATE "C", stars int, PRIMARY KEY (game_id, user_id));
CREATE SEQUENCE plain.comment_ids START 100000000;

ALTER TABLE plain.articles ADD PRIMARY KEY (id);
ALTER TABLE plain.article_groups ADD PRIMARY KEY (article_id, group_name);
ALTER TABLE plain.votes ADD PRIMARY KEY (article_id, user_id);
ALTER TABLE plain.comments ADD PRIMARY KEY (id);
ALTER TABLE plain.likes ADD PRIMARY KEY (comment_id, user_id);
ALTER TABLE plain.games ADD PRIMARY KEY (id);
CREATE INDEX ON plain.articles (score DESC, id DESC);
CREATE INDEX ON plain.article_groups (group_name, score DESC, article_id DESC);
CREATE INDEX ON plain.comments (game_id, like_count DESC, id DESC);
CREATE INDEX ON plain.games (popularity DESC, id DESC);
