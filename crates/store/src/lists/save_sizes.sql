MERGE INTO list_sizes old
USING (SELECT unnest($2::text[]) AS list, unnest($3::bigint[]) AS step, unnest($4::bigint[]) AS before) new
ON old.partition = $1 AND old.list = new.list
WHEN MATCHED THEN UPDATE SET size = size + step
WHEN NOT MATCHED AND before IS NOT NULL THEN INSERT VALUES ($1, list, before + step)
