MERGE INTO shelves old
USING (
  SELECT id, user_id, review_count,
    instant(download_time) AS download_time, instant(trial_time) AS trial_time,
    instant(like_time) AS like_time, instant(review_time) AS review_time,
    num_nonnulls(stars, download_time, trial_time, like_time, review_time) = 0 AS removed
  FROM changed
) new ON old.game_id = new.id AND old.user_id = new.user_id
WHEN MATCHED AND removed THEN DELETE
WHEN MATCHED AND (old.download_time, old.trial_time, old.like_time, old.review_time, old.review_count)
  IS DISTINCT FROM (new.download_time, new.trial_time, new.like_time, new.review_time, new.review_count)
THEN UPDATE SET
  download_time = new.download_time, trial_time = new.trial_time, like_time = new.like_time,
  review_time = new.review_time, review_count = new.review_count
WHEN NOT MATCHED AND NOT removed THEN INSERT (
  game_id, user_id, partition, download_time, trial_time, like_time, review_time, review_count
) VALUES (
  id, user_id, $1, download_time, trial_time, like_time, review_time, review_count
)
