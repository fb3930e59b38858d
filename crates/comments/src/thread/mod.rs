//! Comments and replies as they are stored. `threads.lua` changes them.

use plaudit_api::{timestamp, v1};
use plaudit_keys::{CommentId, Keyed, Stars, UserId, schema};
use plaudit_server::Listed;
use plaudit_store::{Fields, Record, Row, Table};
use serde::Deserialize;

/// A comment's state.
#[derive(Deserialize)]
pub(crate) struct Comment {
    /// The ID of what it is about.
    pub subject: String,
    pub parent_id: Option<i64>,
    author: UserId,
    stars: Option<Stars>,
    like_count: i64,
    pub reply_count: i64,
    pinned: bool,
    create_time: i64,
    deleted: bool,
}

/// A comment's content.
#[derive(Default, Deserialize)]
pub(crate) struct Words {
    text: String,
    author_title: String,
    reply_to: String,
    update_time: i64,
}

impl Record for Comment {
    type Id = CommentId;
    type Content = Words;
    type Mark = bool;

    const KEYS: &'static Keyed<CommentId> = &schema::COMMENT;
    const MARKS: Option<&'static Keyed<CommentId>> = Some(&schema::LIKES);

    fn is_live(&self) -> bool {
        !self.deleted
    }

    fn may_have_marks(&self) -> bool {
        self.like_count > 0
    }
}

impl Listed for Comment {
    type Message = v1::Comment;

    fn message(Row { id, state, content, mark }: &Row<Self>) -> v1::Comment {
        v1::Comment {
            id: id.get(),
            game_id: state.subject.clone(),
            author: state.author.to_string(),
            author_title: content.author_title.clone(),
            text: content.text.clone(),
            stars: state.stars.map(Stars::get),
            parent_id: state.parent_id.unwrap_or_default(),
            reply_to: content.reply_to.clone(),
            like_count: state.like_count,
            reply_count: state.reply_count,
            my_like: mark.is_some(),
            pinned: state.pinned,
            create_time: Some(timestamp(state.create_time)),
            update_time: Some(timestamp(content.update_time)),
        }
    }

    fn marked(_: &bool) -> v1::Comment {
        v1::Comment { my_like: true, ..v1::Comment::default() }
    }
}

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
