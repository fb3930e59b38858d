WITH shelved AS (
  SELECT game_id AS id, count(download_time) AS downloads, count(trial_time) AS trials,
    count(like_time) AS likes
  FROM players GROUP BY 1
), rated AS (
  SELECT game_id AS id,
    ARRAY[
      count(*) FILTER (WHERE stars = 1), count(*) FILTER (WHERE stars = 2),
      count(*) FILTER (WHERE stars = 3), count(*) FILTER (WHERE stars = 4),
      count(*) FILTER (WHERE stars = 5)
    ] AS by_stars,
    floor((sum(stars) + 30)::float8 / (count(*) + 10) * 1e15::float8)::bigint AS rank
  FROM ratings GROUP BY 1
), window_start AS (
  SELECT micros(now()) / 86400000000 - 29 AS first_day
), recent AS (
  SELECT id, jsonb_agg(jsonb_build_array(day, ratings, stars) ORDER BY day) AS days
  FROM (
    SELECT game_id AS id, micros(rate_time) / 86400000000 AS day, count(*) AS ratings,
      sum(stars) AS stars
    FROM ratings GROUP BY 1, 2
  ) daily, window_start
  WHERE day >= first_day GROUP BY 1
)
SELECT 'game ' || to_json(id), figure.*
FROM games LEFT JOIN shelved USING (id) LEFT JOIN rated USING (id) LEFT JOIN recent USING (id)
CROSS JOIN LATERAL (
  SELECT jsonb_agg(day) AS stored_days FROM jsonb_array_elements(recent_ratings) day, window_start
  WHERE day[0]::bigint >= first_day AND day[1]::bigint <> 0
) still_recent
CROSS JOIN LATERAL (VALUES
  ('download_count', download_count::text, coalesce(downloads, 0)::text),
  ('trial_count', trial_count::text, coalesce(trials, 0)::text),
  ('like_count', like_count::text, coalesce(likes, 0)::text),
  ('star_counts', star_counts::text, coalesce(by_stars, '{0,0,0,0,0}')::text),
  ('rating_rank', rating_rank::text, rank::text),
  ('recent_ratings', stored_days::text, days::text)
) figure
