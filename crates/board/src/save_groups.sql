MERGE INTO groups old
USING changed new ON old.name = new.id
WHEN MATCHED AND new.article_count IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET article_count = new.article_count
WHEN NOT MATCHED AND new.article_count > 0 THEN INSERT VALUES (id, article_count)
