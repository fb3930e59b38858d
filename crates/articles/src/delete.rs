use plaudit_api::v1;
use plaudit_board::{PARTITION, Refusal};
use plaudit_keys::{ArticleId, UserId};
use plaudit_server::{Caller, Error};
use plaudit_store::{Store, WriteScript};
use serde::{Serialize, de::IgnoredAny};

use crate::fields;

static DELETE: WriteScript<IgnoredAny, Refusal> =
    WriteScript::new(include_str!("delete.lua"), &[plaudit_board::LUA]);

#[derive(Serialize)]
struct Delete<'a> {
    id: ArticleId,
    user: &'a UserId,
    moderator: bool,
}

pub(crate) async fn delete(
    store: &Store,
    caller: &Caller,
    request: &v1::DeleteArticleRequest,
) -> Result<(), Error> {
    let id = fields::article_id(request.article_id)?;
    let op = Delete { id, user: &caller.user, moderator: caller.moderates() };
    store.write(&DELETE, PARTITION, &op).await??;
    Ok(())
}
