use std::time::Duration;

use plaudit_api::v1;
use plaudit_board::{Article, PARTITION, Refusal, group_names};
use plaudit_keys::{GroupName, UserId};
use plaudit_server::{Caller, Error, Listed, field};
use plaudit_store::{Created, Store, WriteScript};
use serde::Serialize;

use crate::{fields, get::get};

static POST: WriteScript<Created<Article>, Refusal> =
    WriteScript::new(include_str!("post.lua"), &[plaudit_board::LUA]);

#[derive(Serialize)]
struct Post<'a> {
    user: &'a UserId,
    title: &'a str,
    link: &'a str,
    text: &'a str,
    groups: Vec<GroupName>,
    vote_window: u64,
    request_id: &'a str,
}

pub(crate) async fn post(
    store: &Store,
    caller: &Caller,
    request: &v1::PostArticleRequest,
    vote_window: Duration,
) -> Result<v1::Article, Error> {
    let op = Post {
        user: &caller.user,
        title: fields::title(&request.title)?,
        link: fields::link(&request.link)?,
        text: fields::text(&request.text)?,
        groups: group_names("groups", &request.groups)?,
        vote_window: vote_window.as_micros().try_into().unwrap_or(u64::MAX),
        request_id: field::request_id(&request.request_id)?,
    };
    if op.link.is_empty() && op.text.trim().is_empty() {
        return Err(Refusal::NothingLeft.into());
    }
    match store.write(&POST, PARTITION, &op).await?? {
        Created::New(row) => {
            Ok(v1::Article { text: request.text.clone(), ..Article::message(&row) })
        }
        Created::Repeated(id) => get(store, Some(&caller.user), id).await,
    }
}
