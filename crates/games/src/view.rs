use plaudit_api::v1;
use plaudit_catalog::Game;
use plaudit_keys::GameId;
use plaudit_server::{Caller, Error, Role, field};
use plaudit_store::{RequestId, Store};

/// A rank must stay below 2^53.
pub(crate) const MAX_POPULARITY: i64 = 1_000_000_000_000_000;

/// Adds views to a game's popularity, and returns that.
pub(crate) async fn record(
    store: &Store,
    caller: &Caller,
    request: &v1::RecordViewRequest,
) -> Result<i64, Error> {
    let count = match request.count {
        ..0 => return Err(Error::invalid("count", "must not be negative")),
        0 | 1 => 1,
        count => caller.require(Role::Admin, "a count above 1").map(|_| count)?,
    };
    let id: GameId = field::parse("game_id", &request.game_id)?;
    let request = field::request_id(&request.request_id)?;
    let request = RequestId::new("view", id.as_str(), &caller.user, request);
    let write = store.write(store.partition_of(&id), caller.origin(), move |tx| {
        if let Some(first) = tx.recall(&request) {
            return Ok(first);
        }
        let mut game = Game::find(tx, &id)?;
        if count > MAX_POPULARITY - game.popularity {
            return Err(Error::invalid("count", "would take the popularity past 10^15"));
        }
        game.popularity += count;
        tx.put(&id, &game);
        tx.remember(&request, game.popularity);
        Ok(game.popularity)
    });
    write.await
}
