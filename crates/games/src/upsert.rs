use plaudit_api::v1;
use plaudit_catalog::{Game, Player, Title};
use plaudit_keys::{GameId, UserId};
use plaudit_server::{Error, Listed, field, field::set};
use plaudit_store::{Origin, Row, Store, Transaction};

use crate::view::MAX_POPULARITY;

/// A valid change to a game, which creates it if need be. What is unset stays.
pub struct Upsert {
    id: GameId,
    title: Option<String>,
    recommend_weight: Option<i32>,
    comments_locked: Option<bool>,
    popularity: i64,
}

impl Upsert {
    /// Checks all that can be checked without the stores.
    pub fn parse(request: &v1::UpsertGameRequest) -> Result<Self, Error> {
        if request.recommend_weight.is_some_and(i32::is_negative) {
            return Err(Error::invalid("recommend_weight", "must not be negative"));
        }
        Ok(Self {
            id: field::parse("game_id", &request.game_id)?,
            title: request
                .title
                .as_deref()
                .map(|title| field::text("title", title, 500).map(String::from))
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

    pub(crate) async fn apply(self, store: &Store, admin: &UserId) -> Result<v1::Game, Error> {
        let admin = admin.clone();
        let write =
            store.write(store.partition_of(&self.id), Origin::User(admin.clone()), move |tx| {
                let mark = tx.get::<Game>(&self.id).map(|_| Player::find(tx, &self.id, &admin));
                Ok(Game::message(&Row { mark, ..self.write(tx).0 }))
            });
        write.await
    }

    /// Applies it for nobody in particular, and returns whether it changed anything.
    pub async fn import(self, store: &Store) -> Result<bool, Error> {
        store
            .write(store.partition_of(&self.id), Origin::Upkeep, move |tx| Ok(self.write(tx).1))
            .await
    }

    fn write(&self, tx: &mut Transaction) -> (Row<Game>, bool) {
        let (id, old) = (self.id.clone(), tx.get::<Game>(&self.id));
        let mut changed = old.is_none();
        let mut row = if let Some(game) = old {
            tx.row(id, game, None)
        } else {
            Player::start(tx, &id);
            Row { id, state: Game::default(), content: Title::default(), mark: None }
        };
        let Row { id, state: game, content, .. } = &mut row;
        changed |= set(&mut content.title, self.title.clone());
        changed |= set(&mut game.recommend_weight, self.recommend_weight);
        changed |= set(&mut game.comments_locked, self.comments_locked);
        let higher = Some(self.popularity).filter(|popularity| *popularity > game.popularity);
        changed |= set(&mut game.popularity, higher);
        if changed {
            tx.edit(id, game, content);
        }
        (row, changed)
    }
}
