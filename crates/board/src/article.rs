use plaudit_api::{timestamp, v1};
use plaudit_keys::{ArticleId, GroupName, Keyed, UserId, schema};
use plaudit_server::Listed;
use plaudit_store::{Fields, Record, Row, Table};
use serde::Deserialize;

/// An article's state.
#[derive(Deserialize)]
pub struct Article {
    author: UserId,
    groups: Vec<GroupName>,
    upvotes: i64,
    downvotes: i64,
    score: i64,
    create_time: i64,
    vote_close_time: i64,
    deleted: bool,
}

/// An article's content.
#[derive(Default, Deserialize)]
pub struct Headline {
    title: String,
    link: String,
    update_time: i64,
    /// Whether it has an [`ArticleText`] that is not empty.
    pub has_text: bool,
}

/// An article's text.
#[derive(Deserialize)]
pub struct ArticleText {
    /// As it was sent.
    pub text: String,
}

impl Record for Article {
    type Id = ArticleId;
    type Content = Headline;
    /// 1 or -1.
    type Mark = i8;

    const KEYS: &'static Keyed<ArticleId> = &schema::ARTICLE;
    const MARKS: Option<&'static Keyed<ArticleId>> = Some(&schema::VOTES);

    fn is_live(&self) -> bool {
        !self.deleted
    }
}

impl Record for ArticleText {
    type Id = ArticleId;
    type Content = ();
    type Mark = ();

    const KEYS: &'static Keyed<ArticleId> = &schema::ARTICLE_TEXT;
}

impl Listed for Article {
    type Message = v1::Article;

    fn message(Row { id, state, content, mark }: &Row<Self>) -> v1::Article {
        v1::Article {
            id: id.get(),
            title: content.title.clone(),
            link: content.link.clone(),
            text: String::new(),
            author: state.author.to_string(),
            create_time: Some(timestamp(state.create_time)),
            update_time: Some(timestamp(content.update_time)),
            vote_close_time: Some(timestamp(state.vote_close_time)),
            votes: state.upvotes - state.downvotes,
            upvotes: state.upvotes,
            downvotes: state.downvotes,
            score: state.score,
            groups: state.groups.iter().map(GroupName::to_string).collect(),
            my_vote: to_vote(*mark).into(),
        }
    }

    fn marked(vote: &i8) -> v1::Article {
        v1::Article { my_vote: to_vote(Some(*vote)).into(), ..v1::Article::default() }
    }
}

/// A voter's mark, as the API has it.
fn to_vote(mark: Option<i8>) -> v1::Vote {
    match mark {
        Some(1) => v1::Vote::Up,
        Some(_) => v1::Vote::Down,
        None => v1::Vote::None,
    }
}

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
