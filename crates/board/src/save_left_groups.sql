DELETE FROM article_groups USING changed
WHERE article_id = id AND (deleted OR NOT groups ? group_name)
