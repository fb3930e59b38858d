use plaudit_api::v1;
use plaudit_catalog::{Game, Refusal};
use plaudit_keys::{GameId, UserId};
use plaudit_server::{Caller, Error, Listed, Role, field};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

static UPSERT: WriteScript<Row<Game>, Refusal> =
    WriteScript::new(include_str!("upsert.lua"), &[plaudit_catalog::LUA]);

#[derive(Serialize)]
struct Upsert<'a> {
    id: GameId,
    user: &'a UserId,
    title: Option<&'a str>,
    recommend_weight: Option<i32>,
    comments_locked: Option<bool>,
}

pub(crate) async fn upsert(
    store: &Store,
    caller: &Caller,
    request: &v1::UpsertGameRequest,
) -> Result<v1::Game, Error> {
    let op = Upsert {
        user: &caller.require(Role::Admin, "changing a game")?.user,
        id: field::parse("game_id", &request.game_id)?,
        title: request
            .title
            .as_deref()
            .map(|title| field::text("title", title, 500))
            .transpose()?,
        recommend_weight: request.recommend_weight,
        comments_locked: request.comments_locked,
    };
    if op.recommend_weight.is_some_and(i32::is_negative) {
        return Err(Error::invalid("recommend_weight", "must not be negative"));
    }
    Ok(Game::message(&store.write(&UPSERT, store.partition_of(&op.id), &op).await??))
}
