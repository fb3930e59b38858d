MERGE INTO articles old
USING changed new ON old.id = new.id
WHEN MATCHED THEN UPDATE SET text = new.text
-- The article itself was set aside. This insert is refused, so that its text is set aside with it.
WHEN NOT MATCHED THEN INSERT (id, text) VALUES (id, text)
