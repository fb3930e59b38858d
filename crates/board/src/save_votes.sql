MERGE INTO article_votes old
USING changed new ON old.article_id = new.id AND old.user_id = new.user_id
WHEN MATCHED AND value IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET vote = value
WHEN NOT MATCHED AND value IS NOT NULL THEN INSERT VALUES (id, user_id, value)
