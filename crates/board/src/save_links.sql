INSERT INTO article_links
SELECT id, user_id, value FROM changed
ON CONFLICT (period, link_hash) DO UPDATE SET article_id = excluded.article_id
