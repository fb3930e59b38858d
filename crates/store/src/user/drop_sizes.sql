-- In partitions $1, deletes the sizes of empty lists whose names are, or start with, those in $2.
DELETE FROM list_sizes
USING unnest($1::smallint[]) partitions (number), unnest($2::text[], $3::boolean[]) names (start, exact)
WHERE partition = number AND size = 0
  AND list >= start AND list <= CASE WHEN exact THEN start ELSE start || repeat(chr(1114111), 129) END
