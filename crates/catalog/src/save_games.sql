MERGE INTO games old
USING json_populate_recordset(NULL::games, $2::json) new ON old.id = new.id
WHEN MATCHED THEN UPDATE SET
  title = coalesce(new.title, old.title),
  recommend_weight = new.recommend_weight, comments_locked = new.comments_locked,
  popularity = new.popularity, download_count = new.download_count,
  trial_count = new.trial_count, like_count = new.like_count,
  comment_count = new.comment_count, pinned_count = new.pinned_count,
  starred_comment_counts = new.starred_comment_counts, star_counts = new.star_counts,
  recent_ratings = new.recent_ratings, rating_rank = new.rating_rank
WHEN NOT MATCHED THEN INSERT VALUES (
  id, $1, title, recommend_weight, comments_locked, popularity, download_count, trial_count,
  like_count, comment_count, pinned_count, starred_comment_counts, star_counts, recent_ratings,
  rating_rank
)
