-- One entry in every list for each of the partition numbers, which are those of game-1, game-2 and
-- so on. Only what lists read is filled in.
CREATE TEMPORARY TABLE entry AS
SELECT n, partition, now() - n * interval '1 second' AS time
FROM unnest('{PARTITIONS}'::smallint[]) WITH ORDINALITY entry (partition, n);

INSERT INTO games
SELECT 'game-' || n, partition, 'A game', 1 + n % 1000, false, n % 5000, 0, 0, 0, 0, 0,
  '{0,0,0,0,0}', '{0,0,0,0,1}', '[]', n % 977
FROM entry;
UPDATE games SET comment_count = length, starred_comment_counts[5] = length
FROM (SELECT count(*) AS length FROM entry) list WHERE id = 'game-1';

INSERT INTO players (game_id, user_id, partition, download_time)
SELECT 'game-' || n, 'ada', partition, time FROM entry WHERE n <= 100000;
UPDATE players SET review_count = (SELECT count(*) FROM entry) WHERE game_id = 'game-1';

INSERT INTO comments (
  id, partition, game_id, author, author_title, title_weight, reply_to, text, stars, like_count,
  reply_count, replier_count, pinned, heat, create_time, update_time, deleted, deleted_itself
)
SELECT n, (SELECT partition FROM entry WHERE n = 1), 'game-1', 'ada', '', 0, '', 'A review', 5, 0,
  0, 0, n <= 3, (n <= 3)::int::bigint << 48, time, time, false, false
FROM entry;

INSERT INTO articles (
  id, author, title, link, groups, upvotes, downvotes, score, create_time, update_time,
  vote_close_time, deleted
)
SELECT n, 'ada', 'A headline', 'https://news.example/', '{}', n % 100, 0, n, time, time, time, false
FROM entry;
