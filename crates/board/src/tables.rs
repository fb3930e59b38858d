//! How articles, their texts, votes and links are kept in Postgres.

use plaudit_keys::schema;
use plaudit_store::{Fields, Table};

pub(crate) const ARTICLES: Table = Table {
    family: &schema::ARTICLE.family,
    select: "SELECT id, author, groups, upvotes, downvotes, score, deleted, title, link, \
             text <> '' AS has_text, micros(create_time) AS create_time, \
             micros(update_time) AS update_time, micros(vote_close_time) AS vote_close_time \
             FROM articles",
    content: &["title", "link", "has_text", "update_time"],
    fields: &[
        Fields::Bigint(&[
            "upvotes",
            "downvotes",
            "score",
            "create_time",
            "vote_close_time",
            "update_time",
            "base_upvotes",
            "base_downvotes",
            "import_digest",
        ]),
        Fields::Text(&["author", "title", "link", "import_key"]),
        Fields::Boolean(&["deleted"]),
        Fields::Json(&["groups"]),
    ],
    save: &[
        include_str!("save_articles.sql"),
        include_str!("save_left_groups.sql"),
        include_str!("save_article_groups.sql"),
    ],
};

pub(crate) const TEXTS: Table = Table {
    family: &schema::ARTICLE_TEXT.family,
    select: "SELECT id, text FROM articles",
    content: &[],
    fields: &[Fields::Text(&["text"])],
    save: &[include_str!("save_texts.sql")],
};

pub(crate) const VOTES: Table = Table {
    family: &schema::VOTES.family,
    select: "SELECT article_id AS id, user_id, vote AS value FROM article_votes",
    content: &[],
    fields: &[Fields::Bigint(&["value"])],
    save: &[include_str!("save_votes.sql")],
};

pub(crate) const LINKS: Table = Table {
    family: &schema::LINKS.family,
    select: "SELECT period AS id, link_hash AS user_id, article_id AS value FROM article_links",
    content: &[],
    fields: &[Fields::Bigint(&["value"])],
    save: &[include_str!("save_links.sql")],
};
