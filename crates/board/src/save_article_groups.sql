WITH new AS (
  SELECT id, CASE WHEN NOT deleted THEN groups END AS groups, score, upvotes - downvotes AS votes,
    instant(create_time) AS create_time
  FROM json_to_recordset($2::json) new (
    id bigint, groups text[], score bigint, upvotes bigint, downvotes bigint, create_time bigint,
    deleted boolean
  )
), left_groups AS (
  DELETE FROM article_groups USING new
  WHERE article_id = new.id AND group_name <> ALL (coalesce(new.groups, '{}'))
)
INSERT INTO article_groups AS old (article_id, group_name, score, votes, create_time)
SELECT id, unnest(groups), score, votes, create_time FROM new
ON CONFLICT (article_id, group_name) DO UPDATE SET score = excluded.score, votes = excluded.votes
WHERE old.votes <> excluded.votes
