use plaudit_api::v1;
use plaudit_keys::Stars;
use plaudit_server::{Caller, Error, Listed};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

use crate::{
    LUA,
    fields::{self, Target},
    refusal::Refusal,
    thread::Comment,
};

static UPDATE: WriteScript<Row<Comment>, Refusal> =
    WriteScript::new(include_str!("update.lua"), LUA);

#[derive(Serialize)]
struct Update<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    text: Option<&'a str>,
    stars: Option<Stars>,
}

pub(crate) async fn update(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateCommentRequest,
) -> Result<v1::Comment, Error> {
    let op = Update {
        target: Target::parse(caller, &request.game_id, request.comment_id)?,
        text: request.text.as_deref().map(fields::text).transpose()?,
        stars: fields::stars(request.stars)?,
    };
    Ok(Comment::message(&store.write(&UPDATE, store.partition_of(&op.target.game_id), &op).await??))
}
