use plaudit_api::v1;
use plaudit_catalog::Game;
use plaudit_server::{Caller, Error, Listed, Role, field};
use plaudit_store::Store;

use crate::{fields, refusal::Refusal, review, thread::Comment};

const MAX_PINS: i64 = 3;

/// Pins or unpins a top-level comment.
pub(crate) async fn pin(
    store: &Store,
    caller: &Caller,
    request: &v1::PinCommentRequest,
) -> Result<v1::Comment, Error> {
    let user = caller.require(Role::Moderator, "pinning a comment")?.user.clone();
    let (game_id, id) =
        (fields::game_id(&request.game_id)?, fields::comment_id(request.comment_id)?);
    let pinned = field::required("pinned", request.pinned)?;
    let write = store.write(store.partition_of(&game_id), caller.origin(), move |tx| {
        let (mut game, mut comment) = (Game::find(tx, &game_id)?, review::find(tx, &game_id, id)?);
        if comment.parent_id.is_some() {
            return Err(Refusal::PinOnReply.into());
        }
        if field::set(&mut comment.pinned, Some(pinned)) {
            game.pinned_count += if pinned { 1 } else { -1 };
            if game.pinned_count > MAX_PINS {
                return Err(Refusal::TooManyPins.into());
            }
            tx.put(&id, comment.reheated());
            tx.put(&game_id, &game);
        }
        Ok(Comment::message(&comment.seen_by(tx, id, &user)))
    });
    write.await
}
