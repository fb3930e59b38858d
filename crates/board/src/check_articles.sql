SELECT 'article ' || id, figure.*
FROM articles
LEFT JOIN (
  SELECT article_id AS id,
    count(*) FILTER (WHERE vote = 1) AS up, count(*) FILTER (WHERE vote = -1) AS down
  FROM article_votes GROUP BY 1
) voters USING (id)
CROSS JOIN LATERAL (VALUES
  ('upvotes', upvotes::text, (base_upvotes + coalesce(up, 0))::text),
  ('downvotes', downvotes::text, (base_downvotes + coalesce(down, 0))::text),
  ('score', score::text, (floor(extract(epoch FROM create_time)) + 432 * votes)::text)
) figure
