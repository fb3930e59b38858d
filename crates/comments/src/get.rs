use plaudit_catalog::get_game;
use plaudit_keys::{CommentId, GameId, UserId};
use plaudit_server::Error;
use plaudit_store::{Row, Store};

use crate::{refusal::Refusal, thread::Comment};

pub(crate) async fn get(
    store: &Store,
    viewer: Option<&UserId>,
    game: &GameId,
    id: CommentId,
) -> Result<Row<Comment>, Error> {
    let found = store.get(store.partition_of(game), &id, viewer).await?;
    check(store, game, found).await
}

/// Refuses a comment that is missing, on another game, or in a deleted thread.
pub(crate) async fn check<C: std::borrow::Borrow<Row<Comment>>>(
    store: &Store,
    game: &GameId,
    found: Option<C>,
) -> Result<C, Error> {
    let Some(comment) = found.filter(|row| row.borrow().state.subject == *game) else {
        get_game(store, None, game).await?;
        return Err(Refusal::CommentNotFound.into());
    };
    if let Some(top) = comment.borrow().state.top_id() {
        let top = store.get::<Comment>(store.partition_of(game), &top, None).await?;
        top.ok_or(Refusal::CommentNotFound)?;
    }
    Ok(comment)
}
