MERGE INTO article_groups old
USING (
  SELECT id, jsonb_array_elements_text(groups) AS name, score, upvotes - downvotes AS votes, create_time
  FROM changed WHERE NOT deleted
) new ON old.article_id = new.id AND old.group_name = new.name
WHEN MATCHED AND old.votes <> new.votes THEN UPDATE SET score = new.score, votes = new.votes
WHEN NOT MATCHED THEN INSERT VALUES (id, name, score, votes, instant(create_time))
