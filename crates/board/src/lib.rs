//! Articles, votes and groups as they are stored. `articles` and `groups` both build on it, and it
//! serves no call itself.

mod article;
mod changes;
mod group;
mod sources;
mod tables;
mod traces;

use plaudit_api::v1::ErrorReason;
use plaudit_keys::Partition;
use plaudit_server::Error;
use plaudit_store::{Archived, Schema};

pub use article::{Article, ArticleText, BaseVotes, Headline};
pub use changes::VOTES;
pub use group::{Group, MAX_GROUPS, group_names};

/// Where all of it lives.
pub const PARTITION: Partition = Partition::Articles;

/// How it is kept in Postgres.
pub const SCHEMA: Schema = Schema {
    tables: &[tables::ARTICLES, tables::TEXTS, tables::VOTES, tables::LINKS, group::GROUPS],
    sources: sources::ALL,
    checks: &[include_str!("check_articles.sql"), include_str!("check_groups.sql")],
    archived: &[
        Archived { table: "articles", game_column: None },
        Archived { table: "article_votes", game_column: None },
        Archived { table: "article_links", game_column: None },
        Archived { table: "article_groups", game_column: None },
        Archived { table: "groups", game_column: None },
    ],
    traces: traces::ALL,
};

/// Why a write on articles changed nothing.
#[derive(Debug)]
pub enum Refusal {
    /// The article never existed or is deleted.
    ArticleNotFound,
    /// The article is someone else's.
    NotAuthor,
    /// The article takes no more votes.
    VotingClosed,
    /// The article would have neither a link nor a text.
    NothingLeft,
    /// The article would be in too many groups.
    TooManyGroups,
    /// This article has the same link, and is open for votes.
    DuplicateLink(i64),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::ArticleNotFound => {
                Self::new(ErrorReason::ArticleNotFound, "there is no such article")
            }
            Refusal::NotAuthor => Self::new(ErrorReason::NotOwner, "the article is someone else's"),
            Refusal::VotingClosed => {
                Self::new(ErrorReason::VotingClosed, "voting on the article has closed")
            }
            Refusal::NothingLeft => {
                Self::invalid("text", "must not be blank in an article with no link")
            }
            Refusal::DuplicateLink(id) => {
                let message = format!("the link is already posted, as article {id}");
                Self::new(ErrorReason::DuplicateLink, message).with("article_id", id)
            }
            Refusal::TooManyGroups => Self::invalid(
                "add",
                format_args!("would put the article in more than {MAX_GROUPS} groups"),
            ),
        }
    }
}
