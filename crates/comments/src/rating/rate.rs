use plaudit_api::v1;
use plaudit_catalog::{Refusal, Tally};
use plaudit_keys::{GameId, Stars, UserId};
use plaudit_server::{Caller, Error};
use plaudit_store::{Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields};

static RATE: WriteScript<Tally, Refusal> = WriteScript::new(include_str!("rate.lua"), LUA);

#[derive(Serialize)]
struct Rate<'a> {
    game_id: GameId,
    user: &'a UserId,
    stars: Option<Stars>,
}

/// Sets the caller's rating, or with no `stars` withdraws it.
pub(super) async fn rate(
    store: &Store,
    caller: &Caller,
    game: &str,
    stars: Option<i32>,
) -> Result<v1::Rating, Error> {
    let op =
        Rate { game_id: fields::game_id(game)?, user: &caller.user, stars: fields::stars(stars)? };
    let tally = store.write(&RATE, store.partition_of(&op.game_id), &op).await??;
    Ok(tally.rating(&op.game_id, op.stars))
}
