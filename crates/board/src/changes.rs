//! The steps that writes on articles share.

use plaudit_keys::{ArticleId, UserId, schema};
use plaudit_store::{MarkSet, Record, Transaction};

use crate::{Article, Group, Refusal};

/// Each voter's 1 or -1.
pub const VOTES: MarkSet<ArticleId, i8> = MarkSet { keys: &schema::VOTES, place: None };

impl Article {
    /// A live article.
    pub fn find(tx: &mut Transaction, id: ArticleId) -> Result<Self, Refusal> {
        tx.get(&id).filter(Self::is_live).ok_or(Refusal::ArticleNotFound)
    }

    /// A live article that `user` wrote, or that anyone wrote if they are a `moderator`.
    pub fn find_own(
        tx: &mut Transaction,
        id: ArticleId,
        user: &UserId,
        moderator: bool,
    ) -> Result<Self, Refusal> {
        let article = Self::find(tx, id)?;
        (moderator || article.author == *user).then_some(article).ok_or(Refusal::NotAuthor)
    }

    /// Sets a user's vote to 1, -1 or none, and stores the article.
    pub fn vote(&mut self, tx: &mut Transaction, id: ArticleId, user: &UserId, vote: Option<i8>) {
        let before = tx.mark(&VOTES, &id, user);
        if before != vote {
            let step = |way| i64::from(vote == Some(way)) - i64::from(before == Some(way));
            self.add_votes(step(1), step(-1));
            tx.put_mark(&VOTES, &id, user, vote.as_ref());
            tx.put(&id, self);
        }
    }

    /// Deletes a live article, which takes it out of its groups.
    pub fn delete(&mut self, tx: &mut Transaction, id: ArticleId) {
        self.deleted = true;
        tx.put(&id, self);
        Group::count(tx, &self.groups, -1);
    }
}
