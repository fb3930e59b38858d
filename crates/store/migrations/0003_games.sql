CREATE TABLE games (
  id text COLLATE "C" PRIMARY KEY,
  partition smallint NOT NULL,
  title text NOT NULL,
  recommend_weight integer NOT NULL,
  comments_locked boolean NOT NULL,
  popularity bigint NOT NULL,
  download_count bigint NOT NULL,
  trial_count bigint NOT NULL,
  like_count bigint NOT NULL,
  comment_count bigint NOT NULL,
  pinned_count integer NOT NULL,
  starred_comment_counts bigint[] NOT NULL,
  star_counts bigint[] NOT NULL,
  recent_ratings jsonb NOT NULL,
  rating_rank bigint
);
COMMENT ON TABLE games IS 'Every game, with its counters.';
COMMENT ON COLUMN games.starred_comment_counts IS 'Live top-level comments with one to five stars.';
COMMENT ON COLUMN games.star_counts IS 'Ratings of one to five stars.';
COMMENT ON COLUMN games.recent_ratings IS '[day since 1970, ratings, their stars] for recent UTC days.';
COMMENT ON COLUMN games.rating_rank IS '10^15 × (total stars + 30) ÷ (ratings + 10); null with no ratings.';
CREATE INDEX games_by_weight ON games (partition, (recommend_weight::bigint), id) WHERE recommend_weight > 0;
CREATE INDEX games_by_popularity ON games (partition, popularity, id);
CREATE INDEX games_by_rating ON games (partition, rating_rank, id) WHERE rating_rank IS NOT NULL;

CREATE TABLE players (
  game_id text COLLATE "C",
  user_id text COLLATE "C",
  partition smallint NOT NULL,
  stars smallint CHECK (stars BETWEEN 1 AND 5),
  rate_time timestamptz,
  download_time timestamptz,
  trial_time timestamptz,
  like_time timestamptz,
  review_time timestamptz,
  review_count bigint,
  PRIMARY KEY (game_id, user_id)
);
COMMENT ON TABLE players IS
  'What a user has on a game: their rating, and when it went on each of their shelves, or null.';
CREATE INDEX players_unreviewed ON players (user_id) WHERE review_time IS NULL;
CREATE INDEX players_downloaded ON players (user_id, partition, download_time, game_id)
  WHERE download_time IS NOT NULL;
CREATE INDEX players_tried ON players (user_id, partition, trial_time, game_id)
  WHERE trial_time IS NOT NULL;
CREATE INDEX players_liked ON players (user_id, partition, like_time, game_id)
  WHERE like_time IS NOT NULL;
CREATE INDEX players_reviewed ON players (user_id, partition, review_time, game_id)
  WHERE review_time IS NOT NULL;

CREATE VIEW ratings AS SELECT game_id, user_id, stars, rate_time FROM players WHERE stars IS NOT NULL;
COMMENT ON VIEW ratings IS 'Each user''s one rating of a game.';
