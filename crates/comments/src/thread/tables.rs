use plaudit_keys::schema;
use plaudit_store::{Fields, Table};

/// The tables of comments, in the order of a flush.
pub(crate) const TABLES: &[Table] = &[
    Table {
        family: &schema::COMMENT.family,
        select: "SELECT id, game_id AS subject, parent_id, author, title_weight, stars, like_count, \
                 reply_count, replier_count, pinned, heat, deleted_itself AS deleted, \
                 text, author_title, reply_to, \
                 micros(create_time) AS create_time, micros(update_time) AS update_time \
                 FROM comments WHERE partition = $1",
        content: &["text", "author_title", "reply_to", "update_time"],
        fields: &[
            Fields::Bigint(&[
                "parent_id",
                "title_weight",
                "stars",
                "like_count",
                "reply_count",
                "replier_count",
                "heat",
                "create_time",
                "update_time",
                "base_likes",
                "import_digest",
            ]),
            Fields::Text(&["subject", "author", "text", "author_title", "reply_to", "import_key"]),
            Fields::Boolean(&["pinned", "deleted"]),
        ],
        save: &[include_str!("save_comments.sql"), include_str!("save_deleted_threads.sql")],
    },
    Table {
        family: &schema::LIKES.family,
        select: "SELECT comment_id AS id, user_id, true AS value FROM comment_likes",
        content: &[],
        fields: &[Fields::Boolean(&["value"])],
        save: &[include_str!("save_likes.sql")],
    },
    Table {
        family: &schema::REPLIERS.family,
        select: "SELECT comment_id AS id, user_id, reply_count AS value FROM comment_repliers",
        content: &[],
        fields: &[Fields::Bigint(&["value"])],
        save: &[include_str!("save_repliers.sql")],
    },
];
