MERGE INTO list_sizes old
USING changed new ON old.partition = $1 AND old.list = new.id
WHEN MATCHED THEN UPDATE SET
  size = old.size + new.drift - CASE WHEN old.since = new.since THEN old.drift ELSE 0 END,
  since = new.since,
  drift = new.drift
WHEN NOT MATCHED THEN INSERT VALUES ($1, id, drift, since, drift)
