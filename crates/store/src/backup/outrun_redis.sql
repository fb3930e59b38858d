WITH next AS (UPDATE counters SET last = last + 1 WHERE name = 'epoch' RETURNING last)
UPDATE partitions SET epoch = next.last, watermark_epoch = next.last FROM next
