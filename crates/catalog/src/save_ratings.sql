MERGE INTO ratings old
USING (SELECT id, user_id, stars, instant(rate_time) AS rate_time FROM changed) new
ON old.game_id = new.id AND old.user_id = new.user_id
WHEN MATCHED AND new.stars IS NULL THEN DELETE
WHEN MATCHED AND (old.stars, old.rate_time) <> (new.stars, new.rate_time) THEN
  UPDATE SET stars = new.stars, rate_time = new.rate_time
WHEN NOT MATCHED AND new.stars IS NOT NULL THEN INSERT VALUES (id, user_id, stars, rate_time)
