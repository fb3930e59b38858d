use plaudit_api::v1;
use plaudit_server::{Caller, Error, Listed, Role, field};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields::Target, refusal::Refusal, thread::Comment};

static PIN: WriteScript<Row<Comment>, Refusal> = WriteScript::new(include_str!("pin.lua"), LUA);

#[derive(Serialize)]
struct Pin<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    pinned: bool,
}

pub(crate) async fn pin(
    store: &Store,
    caller: &Caller,
    request: &v1::PinCommentRequest,
) -> Result<v1::Comment, Error> {
    let caller = caller.require(Role::Moderator, "pinning a comment")?;
    let op = Pin {
        target: Target::parse(caller, &request.game_id, request.comment_id)?,
        pinned: field::required("pinned", request.pinned)?,
    };
    Ok(Comment::message(&store.write(&PIN, store.partition_of(&op.target.game_id), &op).await??))
}
