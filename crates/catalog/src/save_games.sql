MERGE INTO games old
USING (
  SELECT *,
    ARRAY(SELECT jsonb_array_elements(starred_comment_counts)::bigint) AS comments_by_stars,
    ARRAY(SELECT jsonb_array_elements(star_counts)::bigint) AS ratings_by_stars
  FROM changed
) new ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  title = coalesce(new.title, old.title),
  recommend_weight = new.recommend_weight, comments_locked = new.comments_locked,
  popularity = new.popularity, download_count = new.download_count,
  trial_count = new.trial_count, like_count = new.like_count,
  comment_count = new.comment_count, pinned_count = new.pinned_count,
  starred_comment_counts = new.comments_by_stars, star_counts = new.ratings_by_stars,
  recent_ratings = new.recent_ratings, rating_rank = new.rating_rank
WHEN NOT MATCHED THEN INSERT VALUES (
  id, $1, title, recommend_weight, comments_locked, popularity, download_count, trial_count,
  like_count, comment_count, pinned_count, comments_by_stars, ratings_by_stars, recent_ratings,
  rating_rank
)
