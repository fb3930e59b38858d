MERGE INTO list_sizes old
USING (SELECT unnest($2::text[]) AS list, unnest($3::bigint[]) AS step) new
ON old.partition = $1 AND old.list = new.list
WHEN MATCHED AND size + step = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET size = size + step
WHEN NOT MATCHED THEN INSERT VALUES ($1, list, step)
