MERGE INTO players old
USING (
  SELECT id, user_id, stars, review_count, instant(rate_time) AS rate_time,
    instant(download_time) AS download_time, instant(trial_time) AS trial_time,
    instant(like_time) AS like_time, instant(review_time) AS review_time,
    num_nonnulls(stars, download_time, trial_time, like_time, review_time) = 0 AS removed
  FROM changed
) new ON old.game_id = new.id AND old.user_id = new.user_id
WHEN MATCHED AND removed THEN DELETE
WHEN MATCHED THEN UPDATE SET
  stars = new.stars, rate_time = new.rate_time, download_time = new.download_time,
  trial_time = new.trial_time, like_time = new.like_time, review_time = new.review_time,
  review_count = new.review_count
WHEN NOT MATCHED AND NOT removed THEN INSERT VALUES (
  id, user_id, $1, stars, rate_time, download_time, trial_time, like_time, review_time, review_count
)
