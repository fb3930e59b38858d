use plaudit_api::v1;
use plaudit_server::{Caller, Error, Role};
use plaudit_store::{Store, WriteScript};
use serde::{Serialize, de::IgnoredAny};

use crate::{LUA, fields::Target, refusal::Refusal};

static DELETE: WriteScript<IgnoredAny, Refusal> = WriteScript::new(include_str!("delete.lua"), LUA);

#[derive(Serialize)]
struct Delete<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    moderator: bool,
    void_rating: bool,
}

pub(crate) async fn delete(
    store: &Store,
    caller: &Caller,
    request: &v1::DeleteCommentRequest,
) -> Result<(), Error> {
    if request.void_rating {
        caller.require(Role::Moderator, "void_rating")?;
    }
    let op = Delete {
        target: Target::parse(caller, &request.game_id, request.comment_id)?,
        moderator: caller.moderates(),
        void_rating: request.void_rating,
    };
    store.write(&DELETE, store.partition_of(&op.target.game_id), &op).await??;
    Ok(())
}
