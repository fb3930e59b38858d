-- A site with {ARTICLES} articles in 200 groups and {COMMENTS} comments on 1,000 games. The latest
-- 100,000 articles are open for votes. Votes and likes are skewed as the traffic is.
SELECT setseed(0.5);
SET maintenance_work_mem = '512MB';
SET work_mem = '256MB';

-- Indexes are built faster than they are filled.
CREATE TEMPORARY TABLE dropped AS
SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexdef NOT LIKE '%UNIQUE%';
DO $$ BEGIN EXECUTE (SELECT 'DROP INDEX ' || string_agg(indexname, ', ') FROM dropped); END $$;

CREATE FUNCTION pg_temp.skewed(count bigint) RETURNS bigint LANGUAGE sql
RETURN floor(power(count + 1.0::float8, random()))::bigint - 1;

INSERT INTO article_votes
SELECT DISTINCT {ARTICLES} - pg_temp.skewed(least({ARTICLES}, 100000)), 'user-' || floor(random() * 100000), 1
FROM generate_series(1, 3 * least({ARTICLES}, 100000));

INSERT INTO articles (
  id, author, title, link, groups, upvotes, downvotes, base_upvotes, score, create_time, update_time,
  vote_close_time, deleted
)
SELECT id, 'author-' || id % 10000, 'A headline of about the usual length for a link',
  'https://news.example/' || id || '/a-typical-path',
  (ARRAY['group-' || id / 2 % 200, 'group-' || (id / 2 + 1 + id / 400 % 199) % 200])[1 : 1 + id % 2],
  votes, 0, 1, floor(extract(epoch FROM time)) + 432 * votes, time, time, time + interval '7 days', false
FROM generate_series(1, {ARTICLES}) id
LEFT JOIN (SELECT article_id AS id, count(*) FROM article_votes GROUP BY 1) voted USING (id),
LATERAL (SELECT 1 + coalesce(count, 0) AS votes, now() - ({ARTICLES} - id) * interval '5 seconds' AS time) article;

INSERT INTO article_groups SELECT id, unnest(groups), score, votes, create_time FROM articles;
INSERT INTO groups SELECT group_name, count(*) FROM article_groups GROUP BY 1;

INSERT INTO comment_likes
SELECT DISTINCT
  {COMMENTS} - 999 + pg_temp.skewed(1000) - 1000 * pg_temp.skewed(least({COMMENTS} / 1000, 100)),
  'user-' || floor(random() * 100000)
FROM generate_series(1, 3 * least({COMMENTS} / 10, 100000));

INSERT INTO comments (
  id, partition, game_id, author, author_title, title_weight, reply_to, text, like_count,
  reply_count, replier_count, pinned, heat, create_time, update_time, deleted, deleted_itself
)
SELECT id, 0, 'game-' || (id - 1) % 1000, 'user-' || floor(random() * 100000), '', 0, '',
  repeat('A review of a few sentences. ', 5), coalesce(count, 0), 0, 0, false, coalesce(count, 0),
  now() - ({COMMENTS} - id) * interval '1 second', now(), false, false
FROM generate_series(1, {COMMENTS}) id
LEFT JOIN (SELECT comment_id AS id, count(*) FROM comment_likes GROUP BY 1) liked USING (id);

INSERT INTO players (game_id, user_id, partition, review_time, review_count)
SELECT game_id, author, 0, max(create_time), count(*) FROM comments GROUP BY 1, 2 ORDER BY 1, 2;

INSERT INTO games
SELECT game_id, 0, 'A game', 1, false, 0, 0, 0, 0, count(*), 0, '{0,0,0,0,0}', '{0,0,0,0,0}', '[]'
FROM comments GROUP BY 1;

UPDATE counters SET last = {COMMENTS} + 1000000 WHERE name <> 'epoch';
DO $$ BEGIN EXECUTE (SELECT string_agg(indexdef, '; ') FROM dropped); END $$;
