//! What comments and likes hold about a user.

use plaudit_keys::UserId;
use plaudit_store::{Trace, Transaction};

use crate::{
    review,
    thread::{Comment, Words},
};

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
            erase: erase_comment,
        }
    };
}

pub(crate) const ALL: &[Trace] = &[
    Trace {
        kind: "comment_likes",
        export: "SELECT game_id, comment_id FROM comment_likes JOIN comments ON id = comment_id WHERE user_id = $1",
        find: "SELECT partition, id FROM comment_likes JOIN comments ON id = comment_id WHERE user_id = $1",
        erase: erase_like,
    },
    // Replies go first, while their threads still show whether they were answers to oneself.
    authored!("parent_id IS NOT NULL"),
    authored!("parent_id IS NULL AND deleted"),
    authored!("parent_id IS NULL AND NOT deleted"),
    Trace {
        kind: "replies_received",
        export: "SELECT game_id, id AS comment_id FROM comments WHERE reply_to = $1 AND parent_id IS NOT NULL",
        find: "SELECT partition, id FROM comments WHERE reply_to = $1 AND parent_id IS NOT NULL",
        erase: erase_comment,
    },
];

/// Withdraws a like, even from a comment that is deleted.
fn erase_like(tx: &mut Transaction, id: &str, user: &UserId) -> Option<()> {
    let id = id.parse().ok()?;
    tx.get::<Comment>(&id)?.like(tx, id, user, false);
    Some(())
}

/// The user's own comment is deleted and left with no author and no words, and an answer to them no
/// longer names them.
fn erase_comment(tx: &mut Transaction, id: &str, user: &UserId) -> Option<()> {
    let id = id.parse().ok()?;
    let (mut comment, mut words) = (tx.get::<Comment>(&id)?, tx.content::<Comment>(&id));
    if comment.author == *user {
        if !comment.deleted {
            review::delete(tx, id, &mut comment, false);
        }
        (comment.author, comment.title_weight, comment.stars) = (UserId::erased(), 0, None);
        words = Words { update_time: words.update_time, ..Words::default() };
    } else if words.reply_to == user.as_str() {
        words.reply_to.clear();
    }
    tx.edit(&id, comment.reheated(), &words);
    Some(())
}
