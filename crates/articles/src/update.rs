use plaudit_api::v1;
use plaudit_board::{Article, PARTITION, Refusal};
use plaudit_keys::{ArticleId, UserId};
use plaudit_server::{Caller, Error, Listed};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

use crate::fields;

static UPDATE: WriteScript<(Row<Article>, String), Refusal> =
    WriteScript::new(include_str!("update.lua"), &[plaudit_board::LUA]);

#[derive(Serialize)]
struct Update<'a> {
    id: ArticleId,
    user: &'a UserId,
    title: Option<&'a str>,
    text: Option<&'a str>,
    needs_link: bool,
}

pub(crate) async fn update(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateArticleRequest,
) -> Result<v1::Article, Error> {
    let op = Update {
        id: fields::article_id(request.article_id)?,
        user: &caller.user,
        title: request.title.as_deref().map(fields::title).transpose()?,
        text: request.text.as_deref().map(fields::text).transpose()?,
        needs_link: request.text.as_ref().is_some_and(|text| text.trim().is_empty()),
    };
    let (row, text) = store.write(&UPDATE, PARTITION, &op).await??;
    Ok(v1::Article { text, ..Article::message(&row) })
}
