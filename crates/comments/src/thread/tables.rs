use plaudit_keys::schema;
use plaudit_store::{
    Field::{Bigint, Boolean, Text},
    Table, imprint_field,
};

/// The tables of comments, in the order of a flush.
pub(crate) const TABLES: &[Table] = &[
    Table {
        family: &schema::COMMENT.family,
        select: "SELECT id, game_id AS subject, parent_id, author, title_weight, stars, like_count, \
                 reply_count, replier_count, pinned, heat, deleted_itself AS deleted, \
                 text, author_title, reply_to, \
                 micros(create_time) AS create_time, micros(update_time) AS update_time \
                 FROM comments WHERE partition = $1",
        state: &[
            Text("subject"),
            Bigint("parent_id"),
            Text("author"),
            Bigint("title_weight"),
            Bigint("stars"),
            Bigint("like_count"),
            Bigint("reply_count"),
            Bigint("replier_count"),
            Boolean("pinned"),
            Bigint("heat"),
            Bigint("create_time"),
            Boolean("deleted"),
        ],
        content: &[
            Text("text"),
            Text("author_title"),
            Text("reply_to"),
            Bigint("update_time"),
            imprint_field!("base_likes"),
        ],
        save: &[include_str!("save_comments.sql"), include_str!("save_deleted_threads.sql")],
    },
    Table {
        family: &schema::LIKES.family,
        select: "SELECT comment_id AS id, user_id, true AS value FROM comment_likes",
        state: &[Boolean("value")],
        content: &[],
        save: &[include_str!("save_likes.sql")],
    },
    Table {
        family: &schema::REPLIERS.family,
        select: "SELECT comment_id AS id, user_id, reply_count AS value FROM comment_repliers",
        state: &[Bigint("value")],
        content: &[],
        save: &[include_str!("save_repliers.sql")],
    },
];
