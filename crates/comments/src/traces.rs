//! What comments and likes hold about a user.

use plaudit_keys::schema;
use plaudit_store::{Eraser, Trace};

static ERASE_LIKE: Eraser = Eraser::new(include_str!("erase_like.lua"), crate::LUA);
static ERASE_COMMENT: Eraser = Eraser::new(include_str!("erase_comment.lua"), crate::LUA);

macro_rules! authored {
    ($rows:literal) => {
        Trace {
            kind: "comments",
            export: concat!(
                "SELECT id, game_id, parent_id, author, author_title, reply_to, text, stars, like_count, \
                 create_time, update_time, deleted FROM comments WHERE author = $1 AND ",
                $rows
            ),
            find: concat!("SELECT partition, id FROM comments WHERE author = $1 AND ", $rows),
            family: &schema::COMMENT.family,
            eraser: &ERASE_COMMENT,
        }
    };
}

pub(crate) const ALL: &[Trace] = &[
    Trace {
        kind: "comment_likes",
        export: "SELECT game_id, comment_id FROM comment_likes JOIN comments ON id = comment_id WHERE user_id = $1",
        find: "SELECT partition, id FROM comment_likes JOIN comments ON id = comment_id WHERE user_id = $1",
        family: &schema::COMMENT.family,
        eraser: &ERASE_LIKE,
    },
    // Replies go first, while their threads still show whether they were answers to oneself.
    authored!("parent_id IS NOT NULL"),
    authored!("parent_id IS NULL AND deleted"),
    authored!("parent_id IS NULL AND NOT deleted"),
    Trace {
        kind: "replies_received",
        export: "SELECT game_id, id AS comment_id FROM comments WHERE reply_to = $1 AND parent_id IS NOT NULL",
        find: "SELECT partition, id FROM comments WHERE reply_to = $1 AND parent_id IS NOT NULL",
        family: &schema::COMMENT.family,
        eraser: &ERASE_COMMENT,
    },
];
