-- Moves partition $1's watermark to $2, and records that the IDs from $3 to $4 were written.
WITH recorded AS (
  INSERT INTO flushed_ranges (partition, first_id, last_id) SELECT $1, $3, $4 WHERE $3 IS NOT NULL
)
UPDATE partitions SET watermark = $2, watermark_epoch = epoch, flush_time = now() WHERE id = $1
