use plaudit_api::v1;
use plaudit_catalog::{Game, Refusal};
use plaudit_keys::{GameId, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Row, Store, WriteScript};
use serde::Serialize;

use crate::view::MAX_POPULARITY;

static UPSERT: WriteScript<(Row<Game>, bool), Refusal> =
    WriteScript::new(include_str!("upsert.lua"), &[plaudit_catalog::LUA]);

/// A valid change to a game, which creates it if need be.
#[derive(Serialize)]
pub struct Upsert<'a> {
    id: GameId,
    user: Option<&'a UserId>,
    title: Option<&'a str>,
    recommend_weight: Option<i32>,
    comments_locked: Option<bool>,
    popularity: i64,
}

impl<'a> Upsert<'a> {
    /// Checks all that can be checked without the stores.
    pub fn parse(request: &'a v1::UpsertGameRequest) -> Result<Self, Error> {
        if request.recommend_weight.is_some_and(i32::is_negative) {
            return Err(Error::invalid("recommend_weight", "must not be negative"));
        }
        Ok(Self {
            id: field::parse("game_id", &request.game_id)?,
            user: None,
            title: request
                .title
                .as_deref()
                .map(|title| field::text("title", title, 500))
                .transpose()?,
            recommend_weight: request.recommend_weight,
            comments_locked: request.comments_locked,
            popularity: 0,
        })
    }

    /// Also raises the game's popularity to what it had elsewhere.
    pub fn with_popularity(self, popularity: i64) -> Result<Self, Error> {
        if !(0..=MAX_POPULARITY).contains(&popularity) {
            return Err(Error::invalid("popularity", "must be from 0 to 10^15"));
        }
        Ok(Self { popularity, ..self })
    }

    pub(crate) async fn apply(self, store: &Store, admin: &'a UserId) -> Result<v1::Game, Error> {
        Ok(Game::message(&Self { user: Some(admin), ..self }.write(store).await?.0))
    }

    /// Applies it for nobody in particular, and returns whether it changed anything.
    pub async fn import(self, store: &Store) -> Result<bool, Error> {
        Ok(self.write(store).await?.1)
    }

    async fn write(&self, store: &Store) -> Result<(Row<Game>, bool), Error> {
        Ok(store.write(&UPSERT, store.partition_of(&self.id), self).await??)
    }
}
