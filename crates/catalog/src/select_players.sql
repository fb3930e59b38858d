SELECT game_id AS id, user_id, json_build_array(
  stars, micros(rate_time), micros(download_time), micros(trial_time), micros(like_time),
  micros(review_time), review_count
) AS value
FROM players
