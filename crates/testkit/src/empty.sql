-- Removes all that users wrote, and keeps the installation's own books.
DO $$ BEGIN
  EXECUTE (
    SELECT 'TRUNCATE ' || string_agg(tablename, ', ') FROM pg_tables
    WHERE schemaname = 'public'
      AND tablename NOT IN ('_sqlx_migrations', 'installation', 'counters', 'partitions')
  );
END $$
