use plaudit_api::v1;
use plaudit_catalog::{Game, Player};
use plaudit_server::{Caller, Error};
use plaudit_store::Store;

use crate::fields;

/// Sets the caller's rating, or with no `stars` withdraws it.
pub(super) async fn rate(
    store: &Store,
    caller: &Caller,
    game: &str,
    stars: Option<i32>,
) -> Result<v1::Rating, Error> {
    let (id, user, stars) = (fields::game_id(game)?, caller.user.clone(), fields::stars(stars)?);
    let write = store.write(store.partition_of(&id), caller.origin(), move |tx| {
        let mut game = Game::find(tx, &id)?;
        if stars.is_some() {
            game.check_unlocked()?;
        }
        let mut player = Player::find(tx, &id, &user);
        if player.stars != stars {
            game.rate(&mut player, stars.zip(Some(tx.now())), tx.now());
            player.save(tx, &id, &user, &game);
        }
        Ok(game.rating(&id, stars))
    });
    write.await
}
