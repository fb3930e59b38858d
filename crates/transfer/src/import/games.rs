use plaudit_api::v1;
use plaudit_games::Upsert;
use plaudit_server::Error;
use plaudit_store::Store;
use serde::{Deserialize, Serialize};

use super::{
    Options,
    cell::Row,
    columns::Fields,
    origin::Origins,
    run::{Item, Refusal},
};

/// A game keeps the ID that it has in the file, so it needs no origin.
#[derive(Serialize, Deserialize)]
pub(super) struct Game {
    id: String,
    title: Option<String>,
    recommend_weight: Option<i32>,
    comments_locked: Option<bool>,
    popularity: i64,
}

impl Game {
    fn request(&self) -> v1::UpsertGameRequest {
        let Self { recommend_weight, comments_locked, .. } = *self;
        v1::UpsertGameRequest {
            game_id: self.id.clone(),
            title: self.title.clone(),
            recommend_weight,
            comments_locked,
        }
    }
}

impl Item for Game {
    const FIELDS: &'static Fields = &Fields {
        names: &[
            &["game_id", "id"],
            &["title"],
            &["recommend_weight"],
            &["comments_locked"],
            &["popularity"],
        ],
        required: &[&["game_id"]],
    };
    const TABLE: Option<&'static str> = None;

    fn parse(row: &Row, _: &Options, _: &mut Origins) -> Result<Self, Refusal> {
        let game = Self {
            id: row.name("game_id")?.unwrap_or_default().to_owned(),
            title: row.word("title").map(|_| row.text("title")),
            recommend_weight: row.number("recommend_weight")?,
            comments_locked: row.flag("comments_locked")?,
            popularity: row.number("popularity")?.unwrap_or(0),
        };
        Upsert::parse(&game.request())?.with_popularity(game.popularity)?;
        Ok(game)
    }

    async fn write(&self, store: &Store, _: &Options, _: i64) -> Result<Option<i64>, Error> {
        let changed =
            Upsert::parse(&self.request())?.with_popularity(self.popularity)?.import(store).await?;
        Ok(changed.then_some(0))
    }
}
