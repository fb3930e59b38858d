MERGE INTO comment_likes old
USING changed new ON old.comment_id = new.id AND old.user_id = new.user_id
WHEN MATCHED AND value IS NULL THEN DELETE
WHEN NOT MATCHED AND value THEN INSERT VALUES (id, user_id)
