//! What articles and votes hold about a user.

use plaudit_keys::UserId;
use plaudit_store::{Trace, Transaction};

use crate::{Article, ArticleText, Headline};

/// Live and deleted articles are in different indexes.
macro_rules! authored {
    () => {
        "(SELECT * FROM articles WHERE author = $1 AND NOT deleted \
         UNION ALL SELECT * FROM articles WHERE author = $1 AND deleted) authored"
    };
}

pub(crate) const ALL: &[Trace] = &[
    Trace {
        kind: "article_votes",
        export: "SELECT article_id, vote FROM article_votes WHERE user_id = $1",
        find: "SELECT -1 AS partition, article_id AS id FROM article_votes WHERE user_id = $1",
        erase: erase_vote,
    },
    Trace {
        kind: "articles",
        export: concat!(
            "SELECT id, author, title, link, text, groups, upvotes, downvotes, create_time, update_time, deleted FROM ",
            authored!()
        ),
        find: concat!("SELECT -1 AS partition, id FROM ", authored!()),
        erase: erase_article,
    },
];

/// Withdraws a vote, even from an article that is closed or deleted.
fn erase_vote(tx: &mut Transaction, id: &str, user: &UserId) -> Option<()> {
    let id = id.parse().ok()?;
    tx.get::<Article>(&id)?.vote(tx, id, user, None);
    Some(())
}

/// Deletes an article, and leaves it with no author and no words.
fn erase_article(tx: &mut Transaction, id: &str, _: &UserId) -> Option<()> {
    let id = id.parse().ok()?;
    let mut article = tx.get::<Article>(&id)?;
    if !article.deleted {
        article.delete(tx, id);
    }
    (article.author, article.groups) = (UserId::erased(), Vec::new());
    tx.edit(&id, &article, &Headline { update_time: tx.now(), ..Headline::default() });
    tx.create(&id, &ArticleText::default(), None);
    Some(())
}
