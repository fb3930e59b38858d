use plaudit_api::v1;
use plaudit_keys::{CommentId, GameId, Stars, UserId};
use plaudit_server::{Caller, Error, Listed, field};
use plaudit_store::{Created, Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields, get::get, refusal::Refusal, thread::Comment};

static POST: WriteScript<Created<Comment>, Refusal> =
    WriteScript::new(include_str!("post.lua"), LUA);

#[derive(Serialize)]
struct Post<'a> {
    game_id: GameId,
    user: &'a UserId,
    author_title: &'a str,
    title_weight: u16,
    text: &'a str,
    stars: Option<Stars>,
    parent_id: Option<CommentId>,
    request_id: &'a str,
}

pub(crate) async fn post(
    store: &Store,
    caller: &Caller,
    request: &v1::PostCommentRequest,
) -> Result<v1::Comment, Error> {
    let parent_id = (request.parent_id != 0).then(|| field::number("parent_id", request.parent_id));
    let op = Post {
        game_id: fields::game_id(&request.game_id)?,
        user: &caller.user,
        author_title: &caller.title,
        title_weight: caller.title_weight,
        text: fields::text(&request.text)?,
        stars: fields::stars(request.stars)?,
        parent_id: parent_id.transpose()?,
        request_id: field::request_id(&request.request_id)?,
    };
    if op.parent_id.is_some() && op.stars.is_some() {
        return Err(Refusal::StarsOnReply.into());
    }
    let row = match store.write(&POST, store.partition_of(&op.game_id), &op).await?? {
        Created::New(row) => row,
        Created::Repeated(id) => get(store, Some(&caller.user), &op.game_id, id).await?,
    };
    Ok(Comment::message(&row))
}
