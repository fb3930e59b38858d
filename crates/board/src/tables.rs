//! How articles, their texts, votes and links are kept in Postgres.

use plaudit_keys::schema;
use plaudit_store::{
    Field::{Bigint, Boolean, Json, Text},
    Table, imprint_field,
};

pub(crate) const ARTICLES: Table = Table {
    family: &schema::ARTICLE.family,
    select: "SELECT id, author, groups, upvotes, downvotes, score, deleted, title, link, \
             text <> '' AS has_text, micros(create_time) AS create_time, \
             micros(update_time) AS update_time, micros(vote_close_time) AS vote_close_time \
             FROM articles",
    state: &[
        Text("author"),
        Json("groups"),
        Bigint("upvotes"),
        Bigint("downvotes"),
        Bigint("score"),
        Bigint("create_time"),
        Bigint("vote_close_time"),
        Boolean("deleted"),
    ],
    content: &[
        Text("title"),
        Text("link"),
        Bigint("update_time"),
        Boolean("has_text"),
        imprint_field!("base_upvotes", "base_downvotes"),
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
    state: &[Text("text")],
    content: &[],
    save: &[include_str!("save_texts.sql")],
};

pub(crate) const VOTES: Table = Table {
    family: &schema::VOTES.family,
    select: "SELECT article_id AS id, user_id, vote AS value FROM article_votes",
    state: &[Bigint("value")],
    content: &[],
    save: &[include_str!("save_votes.sql")],
};

pub(crate) const LINKS: Table = Table {
    family: &schema::LINKS.family,
    select: "SELECT period AS id, link_hash AS user_id, article_id AS value FROM article_links",
    state: &[Bigint("value")],
    content: &[],
    save: &[include_str!("save_links.sql")],
};
