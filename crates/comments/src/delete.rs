use plaudit_api::v1;
use plaudit_server::{Caller, Error, Role};
use plaudit_store::Store;

use crate::{fields, refusal::Refusal, review};

/// Deletes a comment with its replies, or one reply. The rating stays unless it is voided.
pub(crate) async fn delete(
    store: &Store,
    caller: &Caller,
    request: &v1::DeleteCommentRequest,
) -> Result<(), Error> {
    if request.void_rating {
        caller.require(Role::Moderator, "void_rating")?;
    }
    let (game_id, id) =
        (fields::game_id(&request.game_id)?, fields::comment_id(request.comment_id)?);
    let (user, moderator, void_rating) =
        (caller.user.clone(), caller.moderates(), request.void_rating);
    let write = store.write(store.partition_of(&game_id), caller.origin(), move |tx| {
        let mut comment = review::find(tx, &game_id, id)?;
        if comment.author != user && !moderator {
            return Err(Refusal::NotAuthor.into());
        }
        review::delete(tx, id, &mut comment, void_rating);
        Ok(())
    });
    write.await
}
