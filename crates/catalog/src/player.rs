use plaudit_api::v1::Shelf;
use plaudit_keys::{Stars, schema};
use plaudit_store::Table;
use serde::Deserialize;

/// A user's mark on a game.
#[derive(Deserialize)]
pub struct Player {
    pub(crate) stars: Option<Stars>,
    download_time: Option<i64>,
    trial_time: Option<i64>,
    like_time: Option<i64>,
    review_time: Option<i64>,
}

impl Player {
    pub(crate) fn shelves(&self) -> Vec<i32> {
        let shelves = [
            (Shelf::Downloaded, self.download_time),
            (Shelf::Tried, self.trial_time),
            (Shelf::Liked, self.like_time),
            (Shelf::Reviewed, self.review_time),
        ];
        shelves.into_iter().filter_map(|(shelf, time)| time.map(|_| shelf.into())).collect()
    }
}

pub(crate) const PLAYERS: Table = Table {
    family: &schema::PLAYERS.family,
    select: include_str!("select_players.sql"),
    content: &[],
    save: &[include_str!("save_shelves.sql"), include_str!("save_ratings.sql")],
};
