INSERT INTO list_sizes AS old (partition, list, size, since, drift)
SELECT $1, id, drift, since, drift
FROM json_to_recordset($2::json) new (id text, since text, drift bigint)
ON CONFLICT (partition, list) DO UPDATE SET
  size = old.size + excluded.drift - CASE WHEN old.since = excluded.since THEN old.drift ELSE 0 END,
  since = excluded.since,
  drift = excluded.drift
