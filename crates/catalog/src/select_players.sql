SELECT game_id AS id, user_id, json_strip_nulls(json_build_object(
  'stars', stars, 'rate_time', micros(rate_time),
  'download_time', micros(download_time), 'trial_time', micros(trial_time),
  'like_time', micros(like_time), 'review_time', micros(review_time), 'review_count', review_count
)) AS value
FROM players
