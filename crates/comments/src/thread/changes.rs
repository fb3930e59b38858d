//! The steps that writes on threads share.

use plaudit_keys::{CommentId, GameId, UserId, schema};
use plaudit_store::{MarkSet, Record, Row, Transaction};

use super::Comment;

/// Lifts a pinned comment above any heat.
const PINNED: i64 = 1 << 48;

const LIKES: MarkSet<CommentId, bool> = MarkSet { keys: &schema::LIKES, place: None };
const REPLIERS: MarkSet<CommentId, i64> = MarkSet { keys: &schema::REPLIERS, place: None };

impl Comment {
    /// A comment on `subject` that is live, in a thread that is.
    pub fn find(tx: &mut Transaction, subject: &GameId, id: CommentId) -> Option<Self> {
        let comment = tx.get::<Self>(&id).filter(|it| it.is_live() && it.subject == *subject)?;
        if let Some(top) = comment.top_id() {
            tx.get(&top).filter(Self::is_live)?;
        }
        Some(comment)
    }

    /// For a reply, its thread's top comment.
    pub fn top_id(&self) -> Option<CommentId> {
        self.parent_id.map(CommentId::of)
    }

    /// Brings the heat up to date. It comes before a comment is stored.
    pub fn reheated(&mut self) -> &Self {
        let pin = if self.pinned { PINNED } else { 0 };
        self.heat = self.like_count + 2 * self.replier_count + i64::from(self.title_weight) + pin;
        self
    }

    /// The whole comment, as `user` sees it.
    pub fn seen_by(self, tx: &mut Transaction, id: CommentId, user: &UserId) -> Row<Self> {
        let like = self.is_liked(tx, id, user).then_some(true);
        tx.row(id, self, like)
    }

    fn is_liked(&self, tx: &mut Transaction, id: CommentId, user: &UserId) -> bool {
        self.may_have_marks() && tx.mark(&LIKES, &id, user).is_some()
    }

    /// Sets whether a user likes it, and stores it.
    pub fn like(&mut self, tx: &mut Transaction, id: CommentId, user: &UserId, liked: bool) {
        if liked != self.is_liked(tx, id, user) {
            if !self.may_have_marks() {
                tx.start_marks(&LIKES, &id);
            }
            tx.put_mark(&LIKES, &id, user, liked.then_some(&true));
            self.like_count += if liked { 1 } else { -1 };
            tx.put(&id, self.reheated());
        }
    }

    /// Counts a reply by `user` in or out of the thread under `id`, given 1 or -1. Each other person
    /// adds to the heat once, and the author never.
    pub fn count_reply(tx: &mut Transaction, id: CommentId, user: &UserId, step: i64) {
        let Some(mut top) = tx.get::<Self>(&id) else { return };
        if *user != top.author {
            let before = if top.replier_count == 0 {
                tx.start_marks(&REPLIERS, &id);
                0
            } else {
                tx.mark(&REPLIERS, &id, user).unwrap_or(0)
            };
            let after = before + step;
            tx.put_mark(&REPLIERS, &id, user, (after > 0).then_some(&after));
            top.replier_count += after.min(1) - before.min(1);
        }
        top.reply_count += step;
        tx.put(&id, top.reheated());
    }
}
