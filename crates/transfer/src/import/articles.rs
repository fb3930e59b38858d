use plaudit_api::v1;
use plaudit_articles::{BaseVotes, Draft};
use plaudit_keys::UserId;
use plaudit_server::Error;
use plaudit_store::Store;
use serde::{Deserialize, Serialize};

use super::{
    Options,
    cell::Row,
    columns::Fields,
    origin::{Origin, Origins},
    run::{Item, Refusal},
};

#[derive(Serialize, Deserialize)]
pub(super) struct Article {
    origin: Origin,
    author: UserId,
    title: String,
    link: String,
    text: String,
    groups: Vec<String>,
    create_time: Option<i64>,
    votes: (u32, u32),
}

impl Article {
    fn request(&self) -> v1::PostArticleRequest {
        let (title, link, text, groups) =
            (self.title.clone(), self.link.clone(), self.text.clone(), self.groups.clone());
        v1::PostArticleRequest { title, link, text, groups, request_id: String::new() }
    }
}

impl Item for Article {
    const FIELDS: &'static Fields = &Fields {
        names: &[
            &["id", "article_id"],
            &["title"],
            &["link"],
            &["text"],
            &["author"],
            &["groups", "group"],
            &["create_time"],
            &["upvotes"],
            &["downvotes"],
            &["votes"],
        ],
        required: &[&["title"], &["link", "text"]],
    };
    const TABLE: Option<&'static str> = Some("articles");

    fn parse(row: &Row, options: &Options, origins: &mut Origins) -> Result<Self, Refusal> {
        let create_time = row.create_time(options.time_format.as_deref())?;
        let (title, link, text) =
            (row.text("title"), row.word("link").unwrap_or_default().to_owned(), row.text("text"));
        let (groups, votes) = (row.names("groups")?, votes(row)?);
        let origin = origins.of(row, "", create_time, &[&title, &link, &text]);
        let article = Self {
            origin,
            author: origin.author(row)?,
            title,
            link,
            text,
            groups,
            create_time,
            votes,
        };
        Draft::parse(&article.author, &article.request(), options.vote_window)?;
        Ok(article)
    }

    fn origin(&self) -> Option<Origin> {
        Some(self.origin)
    }

    async fn write(&self, store: &Store, options: &Options, _: i64) -> Result<Option<i64>, Error> {
        let (base_upvotes, base_downvotes) = self.votes;
        let history =
            self.origin.history(self.create_time, BaseVotes { base_upvotes, base_downvotes });
        Draft::parse(&self.author, &self.request(), options.vote_window)?
            .import(store, history)
            .await
            .map(Some)
    }
}

/// Upvotes and downvotes, from any of those and the net votes.
fn votes(row: &Row) -> Result<(u32, u32), String> {
    let count = |field| row.number::<u32>(field).map(|count| count.map(i64::from));
    let (up, down) = match (
        count("upvotes")?,
        count("downvotes")?,
        row.number::<i32>("votes")?.map(i64::from),
    ) {
        (None, None, Some(net)) => (net.max(0), (-net).max(0)),
        (Some(up), None, Some(net)) => (up, up - net),
        (None, Some(down), Some(net)) => (net + down, down),
        (Some(up), Some(down), Some(net)) if up - down != net => (-1, -1),
        (up, down, _) => (up.unwrap_or(0), down.unwrap_or(0)),
    };
    up.try_into()
        .ok()
        .zip(down.try_into().ok())
        .ok_or_else(|| "votes is not upvotes minus downvotes".to_owned())
}
