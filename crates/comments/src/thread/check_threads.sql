WITH repliers AS (
  SELECT top.id AS comment_id, reply.author AS user_id, reply.author <> top.author AS is_other,
    count(*) AS replies
  FROM comments reply JOIN comments top ON top.id = reply.parent_id
  WHERE NOT reply.deleted_itself GROUP BY 1, 2, 3
)
SELECT 'comment ' || comment.id, figure.*
FROM comments comment
LEFT JOIN (SELECT comment_id AS id, count(*) AS likes FROM comment_likes GROUP BY 1) liked USING (id)
LEFT JOIN (
  SELECT comment_id AS id, sum(replies) AS replies, count(*) FILTER (WHERE is_other) AS others
  FROM repliers GROUP BY 1
) answered USING (id)
LEFT JOIN (SELECT id AS parent_id, true AS top_deleted FROM comments WHERE deleted) top USING (parent_id)
CROSS JOIN LATERAL (VALUES
  ('like_count', like_count::text, (base_likes + coalesce(likes, 0))::text),
  ('reply_count', reply_count::text, coalesce(replies, 0)::text),
  ('replier_count', replier_count::text, coalesce(others, 0)::text),
  ('heat', heat::text,
    (like_count + 2 * replier_count + title_weight + (pinned::int::bigint << 48))::text),
  ('deleted', deleted::text, (deleted_itself OR top_deleted IS TRUE)::text)
) figure
UNION ALL
SELECT format('user %s in thread %s', to_json(user_id), comment_id), 'reply_count',
  reply_count::text, replies::text
FROM comment_repliers
FULL JOIN (SELECT * FROM repliers WHERE is_other) counted USING (comment_id, user_id)
