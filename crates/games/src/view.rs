use plaudit_api::v1;
use plaudit_keys::{GameId, UserId};
use plaudit_server::{Caller, Error, Role, field};
use plaudit_store::{Store, WriteScript};
use serde::{Deserialize, Serialize};

/// A rank must stay below 2^53.
pub(crate) const MAX_POPULARITY: i64 = 1_000_000_000_000_000;

static VIEW: WriteScript<i64, Refusal> =
    WriteScript::new(include_str!("view.lua"), &[plaudit_catalog::LUA]);

#[derive(Serialize)]
struct View<'a> {
    id: GameId,
    user: &'a UserId,
    count: i64,
    most: i64,
    request_id: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Refusal {
    TooManyViews,
    #[serde(untagged)]
    Game(plaudit_catalog::Refusal),
}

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
    let id = field::parse("game_id", &request.game_id)?;
    let op = View {
        id,
        user: &caller.user,
        count,
        most: MAX_POPULARITY,
        request_id: field::request_id(&request.request_id)?,
    };
    store.write(&VIEW, store.partition_of(&op.id), &op).await?.map_err(|refusal| match refusal {
        Refusal::TooManyViews => Error::invalid("count", "would take the popularity past 10^15"),
        Refusal::Game(refusal) => refusal.into(),
    })
}
