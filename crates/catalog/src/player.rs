use plaudit_api::v1::Shelf;
use plaudit_keys::{Stars, schema};
use plaudit_store::{Eraser, Fields, Table, Trace};
use serde::Deserialize;

/// A user's mark on a game.
#[derive(Clone, Deserialize)]
pub struct Player {
    pub(crate) stars: Option<Stars>,
    download_time: Option<i64>,
    trial_time: Option<i64>,
    like_time: Option<i64>,
    review_time: Option<i64>,
    /// Their live top-level comments on it, if they have any.
    pub review_count: Option<i64>,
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
    fields: &[Fields::Bigint(&[
        "stars",
        "rate_time",
        "download_time",
        "trial_time",
        "like_time",
        "review_time",
        "review_count",
    ])],
    save: &[include_str!("save_shelves.sql"), include_str!("save_ratings.sql")],
};

static ERASE: Eraser = Eraser::new(include_str!("erase_player.lua"), &[crate::LUA]);

pub(crate) const TRACE: Trace = Trace {
    kind: "shelves",
    export: "SELECT game_id, stars, rate_time, download_time, trial_time, like_time, review_time \
             FROM shelves LEFT JOIN ratings USING (game_id, user_id) WHERE user_id = $1",
    find: "SELECT partition, game_id AS id FROM shelves WHERE user_id = $1",
    family: &schema::GAME.family,
    eraser: &ERASE,
};
