use plaudit_api::v1;
use plaudit_keys::{GameId, Keyed, Stars, UserId, schema};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Fields, Record, Row, Store, Table};
use serde::Deserialize;

use crate::{Player, Refusal, rating, rating::Day};

/// A game's state.
#[derive(Deserialize)]
pub struct Game {
    recommend_weight: i32,
    comments_locked: bool,
    popularity: i64,
    download_count: i64,
    trial_count: i64,
    like_count: i64,
    pub(crate) comment_count: i64,
    starred_comment_counts: [i64; 5],
    pub(crate) star_counts: [i64; 5],
    pub(crate) recent_ratings: Vec<Day>,
}

/// A game's content.
#[derive(Default, Deserialize)]
pub struct Title {
    title: String,
}

impl Game {
    /// Its live top-level comments: all of them, or those with so many stars.
    pub fn comment_count(&self, stars: Option<Stars>) -> i64 {
        stars.map_or(self.comment_count, |stars| self.starred_comment_counts[stars.index()])
    }
}

impl Record for Game {
    type Id = GameId;
    type Content = Title;
    type Mark = Player;

    const KEYS: &'static Keyed<GameId> = &schema::GAME;
    const MARKS: Option<&'static Keyed<GameId>> = Some(&schema::PLAYERS);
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
    content: &["title"],
    fields: &[
        Fields::Bigint(&[
            "recommend_weight",
            "popularity",
            "download_count",
            "trial_count",
            "like_count",
            "comment_count",
            "pinned_count",
            "rating_rank",
        ]),
        Fields::Text(&["title"]),
        Fields::Boolean(&["comments_locked"]),
        Fields::Json(&["starred_comment_counts", "star_counts", "recent_ratings"]),
    ],
    save: &[include_str!("save_games.sql")],
};
