use plaudit_api::v1;
use plaudit_server::{Caller, Error, field};
use plaudit_store::Store;

use crate::{fields, review};

/// Sets whether the caller likes a comment.
pub(crate) async fn like(
    store: &Store,
    caller: &Caller,
    request: &v1::LikeCommentRequest,
) -> Result<v1::LikeCommentResponse, Error> {
    let (game_id, id) =
        (fields::game_id(&request.game_id)?, fields::comment_id(request.comment_id)?);
    let (user, liked) = (caller.user.clone(), field::required("liked", request.liked)?);
    let write = store.write(store.partition_of(&game_id), caller.origin(), move |tx| {
        let mut comment = review::find(tx, &game_id, id)?;
        comment.like(tx, id, &user, liked);
        Ok(v1::LikeCommentResponse { like_count: comment.like_count, my_like: liked })
    });
    write.await
}
