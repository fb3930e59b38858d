-- Redis holds times as microseconds since 1970. These convert both ways without loss.
CREATE FUNCTION micros(at timestamptz) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (extract(epoch FROM at - timestamptz '1970-01-01 00:00:00+00') * 1000000)::bigint;

CREATE FUNCTION instant(micros bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN timestamptz '1970-01-01 00:00:00+00' + micros * interval '1 microsecond';

CREATE TABLE installation (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  game_partitions smallint NOT NULL
);
COMMENT ON TABLE installation IS 'What is fixed at the first start.';

CREATE TABLE counters (
  name text PRIMARY KEY,
  last bigint NOT NULL DEFAULT 0
);
INSERT INTO counters (name) VALUES ('epoch'), ('articles'), ('games');
COMMENT ON TABLE counters IS
  'The last epoch given out, and the last ID leased to the articles'' and the games'' partitions.';

CREATE TABLE partitions (
  id smallint PRIMARY KEY,
  epoch bigint NOT NULL DEFAULT 0,
  watermark_epoch bigint NOT NULL DEFAULT 0,
  watermark bigint NOT NULL DEFAULT 0,
  flush_time timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE partitions IS
  'How far each journal has been flushed. Partition -1 has the articles, and the others have games.';

CREATE TABLE flushed_ranges (
  partition smallint,
  first_id bigint,
  last_id bigint NOT NULL,
  flush_time timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (partition, first_id)
);
COMMENT ON TABLE flushed_ranges IS
  'The new comment IDs, or in partition -1 article IDs, that each transaction of a flush wrote.';

CREATE TABLE set_aside (
  partition smallint,
  family text,
  id text,
  user_id text,
  state bytea NOT NULL,
  content bytea,
  error text NOT NULL,
  PRIMARY KEY (partition, family, id, user_id)
);
COMMENT ON TABLE set_aside IS 'Rows that Postgres refused, in MessagePack. Every flush tries them again.';

CREATE TABLE list_sizes (
  partition smallint,
  list text COLLATE "C",
  size bigint NOT NULL,
  PRIMARY KEY (list, partition)
);
COMMENT ON TABLE list_sizes IS 'The lengths of lists that no other row counts. A short list may have no row.';
CREATE INDEX list_sizes_of_empty ON list_sizes (partition) WHERE size = 0;
