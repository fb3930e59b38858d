use plaudit_api::v1;
use plaudit_keys::{GameId, Keyed, Stars, UserId, schema};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{
    Field::{Bigint, Boolean, Json, Text},
    Places, Record, Row, Store, Table, Transaction,
};
use serde::{Deserialize, Serialize};

use crate::{Player, Refusal, rating, rating::Day};

/// A game's state.
#[derive(Default, Serialize, Deserialize)]
pub struct Game {
    /// It is recommended if this is above 0.
    pub recommend_weight: i32,
    /// Whether it takes no new comment, edit or rating.
    pub comments_locked: bool,
    /// Its views.
    pub popularity: i64,
    pub(crate) download_count: i64,
    pub(crate) trial_count: i64,
    pub(crate) like_count: i64,
    /// Its live top-level comments.
    pub comment_count: i64,
    /// Those of them that are pinned.
    pub pinned_count: i64,
    /// Those of them with each number of stars.
    pub starred_comment_counts: [i64; 5],
    pub(crate) star_counts: [i64; 5],
    /// The recent days that have any ratings, oldest first. Readers pick those that are recent to them.
    pub(crate) recent_ratings: Vec<Day>,
    pub(crate) rating_rank: Option<i64>,
}

/// A game's content.
#[derive(Default, Serialize, Deserialize)]
pub struct Title {
    /// As it was sent; may be empty.
    pub title: String,
}

impl Game {
    /// A game that must exist.
    pub fn find(tx: &mut Transaction, id: &GameId) -> Result<Self, Refusal> {
        tx.get(id).ok_or(Refusal::GameNotFound)
    }

    /// Refuses if it takes no new comment, edit or rating.
    pub fn check_unlocked(&self) -> Result<(), Refusal> {
        if self.comments_locked { Err(Refusal::CommentsLocked) } else { Ok(()) }
    }
}

impl Record for Game {
    type Id = GameId;
    type Content = Title;
    type Mark = Player;

    const KEYS: &'static Keyed<GameId> = &schema::GAME;
    const MARKS: Option<&'static Keyed<GameId>> = Some(&schema::PLAYERS);

    fn place(&self, places: &mut Places) {
        places.put(&schema::POPULAR, &(), self.popularity);
        if self.recommend_weight > 0 {
            places.put(&schema::RECOMMENDED, &(), self.recommend_weight.into());
        }
        if let Some(rank) = self.rating_rank {
            places.put(&schema::TOP_RATED, &(), rank);
        }
    }
}

impl Listed for Game {
    type Message = v1::Game;

    fn message(row: &Row<Self>) -> v1::Game {
        let Row { id, state, content, mark } = row;
        v1::Game {
            id: id.to_string(),
            title: content.title.clone(),
            popularity: state.popularity,
            download_count: state.download_count,
            trial_count: state.trial_count,
            like_count: state.like_count,
            recommend_weight: state.recommend_weight,
            comments_locked: state.comments_locked,
            rating: Some(rating(row)),
            my_shelves: mark.as_ref().map(Player::shelves).unwrap_or_default(),
        }
    }

    fn marked(player: &Player) -> v1::Game {
        let rating = v1::Rating { my_stars: player.stars.map(Stars::get), ..v1::Rating::default() };
        v1::Game { rating: Some(rating), my_shelves: player.shelves(), ..v1::Game::default() }
    }
}

/// Reads a game that must exist.
pub async fn get_game(
    store: &Store,
    viewer: Option<&UserId>,
    id: &GameId,
) -> Result<Row<Game>, Error> {
    Ok(store.get(store.partition_of(id), id, viewer).await?.ok_or(Refusal::GameNotFound)?)
}

/// Reads those of a request's `game_ids` that exist.
pub async fn get_games(
    store: &Store,
    viewer: Option<&UserId>,
    ids: &[String],
) -> Result<Vec<Row<Game>>, Error> {
    let ids = field::batch("game_ids", ids, |name, id| field::parse(name, id))?;
    let ids: Vec<_> = ids.iter().map(|id| (store.partition_of(id), id)).collect();
    Ok(store.get_many(&ids, viewer).await?)
}

pub(crate) const GAMES: Table = Table {
    family: &schema::GAME.family,
    select: "SELECT id, title, recommend_weight, comments_locked, popularity, download_count, \
             trial_count, like_count, comment_count, pinned_count, starred_comment_counts, \
             star_counts, recent_ratings, rating_rank FROM games",
    state: &[
        Bigint("recommend_weight"),
        Boolean("comments_locked"),
        Bigint("popularity"),
        Bigint("download_count"),
        Bigint("trial_count"),
        Bigint("like_count"),
        Bigint("comment_count"),
        Bigint("pinned_count"),
        Json("starred_comment_counts"),
        Json("star_counts"),
        Json("recent_ratings"),
        Bigint("rating_rank"),
    ],
    content: &[Text("title")],
    save: &[include_str!("save_games.sql")],
};
