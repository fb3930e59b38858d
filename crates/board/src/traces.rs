//! What articles and votes hold about a user.

use plaudit_keys::schema;
use plaudit_store::{Eraser, Trace};

static ERASE_VOTE: Eraser = Eraser::new(include_str!("erase_vote.lua"), &[crate::LUA]);
static ERASE_ARTICLE: Eraser = Eraser::new(include_str!("erase_article.lua"), &[crate::LUA]);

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
        family: &schema::ARTICLE.family,
        eraser: &ERASE_VOTE,
    },
    Trace {
        kind: "articles",
        export: concat!(
            "SELECT id, author, title, link, text, groups, upvotes, downvotes, create_time, update_time, deleted FROM ",
            authored!()
        ),
        find: concat!("SELECT -1 AS partition, id FROM ", authored!()),
        family: &schema::ARTICLE.family,
        eraser: &ERASE_ARTICLE,
    },
];
