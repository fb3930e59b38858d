INSERT INTO article_links
SELECT * FROM json_to_recordset($2::json) new (id bigint, user_id text, value bigint)
ON CONFLICT (period, link_hash) DO UPDATE SET article_id = excluded.article_id
