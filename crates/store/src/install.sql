-- Records the installation with $1 game partitions, unless it is recorded already.
WITH installed AS (
  INSERT INTO installation (game_partitions) VALUES ($1)
  ON CONFLICT (only_row) DO UPDATE SET only_row = true
  RETURNING id, game_partitions
), created AS (
  INSERT INTO partitions (id)
  SELECT generate_series(-1, game_partitions - 1) FROM installed
  ON CONFLICT DO NOTHING
)
SELECT id::text, game_partitions FROM installed
