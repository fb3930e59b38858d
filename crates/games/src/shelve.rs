use plaudit_api::v1;
use plaudit_catalog::{Game, Refusal};
use plaudit_keys::{GameId, UserId};
use plaudit_server::{Caller, Error, Listed, field};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

use crate::lists::Shelf;

static SHELVE: WriteScript<Row<Game>, Refusal> =
    WriteScript::new(include_str!("shelve.lua"), &[plaudit_catalog::LUA]);

#[derive(Serialize)]
struct Shelve<'a> {
    id: GameId,
    user: &'a UserId,
    shelf: Shelf,
    present: bool,
}

pub(crate) async fn shelve(
    store: &Store,
    caller: &Caller,
    request: &v1::SetShelfRequest,
) -> Result<v1::Game, Error> {
    let op = Shelve {
        id: field::parse("game_id", &request.game_id)?,
        user: &caller.user,
        shelf: Shelf::parse(request.shelf)?,
        present: field::required("present", request.present)?,
    };
    if op.shelf == Shelf::Reviewed {
        return Err(Error::invalid(
            "shelf",
            "can't be SHELF_REVIEWED, which follows the user's comments",
        ));
    }
    Ok(Game::message(&store.write(&SHELVE, store.partition_of(&op.id), &op).await??))
}
