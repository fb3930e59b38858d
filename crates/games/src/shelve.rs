use plaudit_api::v1;
use plaudit_catalog::{Game, Player, Shelf};
use plaudit_server::{Caller, Error, Listed, field};
use plaudit_store::Store;

/// Puts a game on one of the caller's shelves, or takes it off.
pub(crate) async fn shelve(
    store: &Store,
    caller: &Caller,
    request: &v1::SetShelfRequest,
) -> Result<v1::Game, Error> {
    let (id, user) = (field::parse("game_id", &request.game_id)?, caller.user.clone());
    let shelf = Shelf::parse(request.shelf)?;
    let present = field::required("present", request.present)?;
    if shelf == Shelf::Reviewed {
        return Err(Error::invalid(
            "shelf",
            "can't be SHELF_REVIEWED, which follows the user's comments",
        ));
    }
    let write = store.write(store.partition_of(&id), caller.origin(), move |tx| {
        let (mut game, mut player) = (Game::find(tx, &id)?, Player::find(tx, &id, &user));
        if player.shelve(&mut game, shelf, present.then_some(tx.now())) {
            player.save(tx, &id, &user, &game);
        }
        Ok(Game::message(&tx.row(id.clone(), game, Some(player))))
    });
    write.await
}
