use plaudit_api::v1;
use plaudit_server::{Caller, Error, field};
use plaudit_store::{Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields::Target, refusal::Refusal};

static LIKE: WriteScript<i64, Refusal> = WriteScript::new(include_str!("like.lua"), LUA);

#[derive(Serialize)]
struct Like<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    liked: bool,
}

pub(crate) async fn like(
    store: &Store,
    caller: &Caller,
    request: &v1::LikeCommentRequest,
) -> Result<v1::LikeCommentResponse, Error> {
    let op = Like {
        target: Target::parse(caller, &request.game_id, request.comment_id)?,
        liked: field::required("liked", request.liked)?,
    };
    let like_count = store.write(&LIKE, store.partition_of(&op.target.game_id), &op).await??;
    Ok(v1::LikeCommentResponse { like_count, my_like: op.liked })
}
