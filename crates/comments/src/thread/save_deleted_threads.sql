-- Redis marks only a deleted thread's top comment. Here its replies are marked too.
UPDATE comments reply SET deleted = true
FROM changed top
WHERE top.deleted AND reply.parent_id = top.id AND NOT reply.deleted_itself AND NOT reply.deleted
