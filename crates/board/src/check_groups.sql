WITH members AS (
  SELECT id AS article_id, unnest(groups) COLLATE "C" AS group_name, score, votes, create_time
  FROM articles WHERE NOT deleted
)
SELECT format('article %s in group %s', article_id, to_json(group_name)), 'score, votes and time',
  concat_ws(' ', stored.score, stored.votes, stored.create_time),
  concat_ws(' ', members.score, members.votes, members.create_time)
FROM article_groups stored FULL JOIN members USING (article_id, group_name)
UNION ALL
SELECT 'group ' || to_json(name), 'article_count', article_count::text, counted.count::text
FROM groups
FULL JOIN (SELECT group_name AS name, count(*) FROM members GROUP BY 1) counted USING (name)
