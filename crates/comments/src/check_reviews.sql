WITH reviews AS NOT MATERIALIZED (
  SELECT game_id, author, stars, pinned FROM comments WHERE parent_id IS NULL AND NOT deleted
)
SELECT 'game ' || to_json(id), figure.*
FROM games
FULL JOIN (
  SELECT game_id AS id, count(*) AS live, count(*) FILTER (WHERE pinned) AS pins,
    ARRAY[
      count(*) FILTER (WHERE stars = 1), count(*) FILTER (WHERE stars = 2),
      count(*) FILTER (WHERE stars = 3), count(*) FILTER (WHERE stars = 4),
      count(*) FILTER (WHERE stars = 5)
    ] AS by_stars
  FROM reviews GROUP BY 1
) counted USING (id)
CROSS JOIN LATERAL (VALUES
  ('comment_count', comment_count::text, coalesce(live, 0)::text),
  ('pinned_count', pinned_count::text, coalesce(pins, 0)::text),
  ('starred_comment_counts', starred_comment_counts::text, coalesce(by_stars, '{0,0,0,0,0}')::text)
) figure
UNION ALL
SELECT format('user %s on game %s', to_json(user_id), to_json(game_id)), 'review_count',
  (CASE WHEN review_time IS NOT NULL THEN coalesce(review_count, 0) ELSE review_count END)::text,
  counted.count::text
FROM players
FULL JOIN (SELECT game_id, author AS user_id, count(*) FROM reviews GROUP BY 1, 2) counted
  USING (game_id, user_id)
