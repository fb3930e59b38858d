use std::time::Duration;

use plaudit_api::v1;
use plaudit_board::{Article, PARTITION, Refusal, group_names};
use plaudit_keys::{GroupName, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Created, History, Module, Quota, Store, WriteScript};
use serde::Serialize;

use crate::{fields, get::get, link};

const SOURCE: &str = include_str!("post.lua");
const LUA: &[&[Module]] =
    &[plaudit_board::LUA, &[Module { name: "links", source: include_str!("links.lua") }]];

static POST: WriteScript<Created<Article>, Refusal> = WriteScript::new(SOURCE, LUA);
static IMPORT: WriteScript<i64, Refusal> = WriteScript::new(SOURCE, LUA);

/// A valid article that is yet to be posted or imported.
#[derive(Serialize)]
pub struct Draft<'a> {
    user: &'a UserId,
    title: &'a str,
    link: &'a str,
    link_hash: Option<String>,
    text: &'a str,
    groups: Vec<GroupName>,
    vote_window: u64,
    request_id: &'a str,
    quota: Option<Quota>,
    history: Option<History<(u32, u32)>>,
}

impl<'a> Draft<'a> {
    /// Checks all that can be checked without the stores.
    pub fn parse(
        user: &'a UserId,
        request: &'a v1::PostArticleRequest,
        vote_window: Duration,
    ) -> Result<Self, Error> {
        let draft = Self {
            user,
            title: fields::title(&request.title)?,
            link: &request.link,
            link_hash: link::identify(&request.link)?,
            text: fields::text(&request.text)?,
            groups: group_names("groups", &request.groups)?,
            vote_window: vote_window.as_micros().try_into().unwrap_or(u64::MAX),
            request_id: field::request_id(&request.request_id)?,
            quota: None,
            history: None,
        };
        if draft.link.is_empty() && draft.text.trim().is_empty() {
            return Err(Refusal::NothingLeft.into());
        }
        Ok(draft)
    }

    pub(crate) async fn post(
        self,
        store: &Store,
        quota: Option<Quota>,
    ) -> Result<v1::Article, Error> {
        let (user, text) = (self.user, self.text);
        match store.write(&POST, PARTITION, &Self { quota, ..self }).await?? {
            Created::New(row) => {
                Ok(v1::Article { text: text.to_owned(), ..Article::message(&row) })
            }
            Created::Repeated(id) => get(store, Some(user), id).await,
        }
    }

    /// Posts it as of its own time, even if its link is a duplicate, and returns its ID. It has the
    /// upvotes and downvotes in `history`, and its author casts none.
    pub async fn import(self, store: &Store, history: History<(u32, u32)>) -> Result<i64, Error> {
        Ok(store.write(&IMPORT, PARTITION, &Self { history: Some(history), ..self }).await??)
    }
}
