//! Threads of two levels on some subject: comments, replies, likes and heat.
//!
//! Deleting a thread marks only its top comment, so it costs the same with any number of replies.
//! A reply is live only while its top comment is.

mod changes;
mod tables;

use plaudit_api::{timestamp, v1};
use plaudit_keys::{CommentId, GameId, Keyed, Stars, UserId, schema};
use plaudit_server::Listed;
use plaudit_store::{Imprint, Places, Record, Row};
use serde::{Deserialize, Serialize};

pub(crate) use tables::TABLES;

/// A comment's state.
#[derive(Serialize, Deserialize)]
pub(crate) struct Comment {
    /// The ID of what it is about.
    pub subject: GameId,
    pub parent_id: Option<i64>,
    pub author: UserId,
    pub title_weight: u16,
    pub stars: Option<Stars>,
    pub like_count: i64,
    pub reply_count: i64,
    pub replier_count: i64,
    pub pinned: bool,
    /// Follows from the rest, whenever it is stored.
    pub heat: i64,
    pub create_time: i64,
    pub deleted: bool,
}

/// A comment's content.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Words {
    pub text: String,
    pub author_title: String,
    pub reply_to: String,
    pub update_time: i64,
    /// What an imported comment brought with it. An edit keeps it, since Postgres may not have it yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imprint<BaseLikes>>,
}

/// The likes that an imported comment had, by nobody in particular.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BaseLikes {
    /// How many.
    pub base_likes: u32,
}

impl Record for Comment {
    type Id = CommentId;
    type Content = Words;
    type Mark = bool;

    const KEYS: &'static Keyed<CommentId> = &schema::COMMENT;
    const MARKS: Option<&'static Keyed<CommentId>> = Some(&schema::LIKES);

    fn place(&self, places: &mut Places) {
        match self.top_id() {
            Some(top) => places.put(&schema::REPLIES, &top, -self.create_time),
            None => crate::review::place(self, places),
        }
    }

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
            game_id: state.subject.to_string(),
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
