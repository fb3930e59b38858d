//! What one user has on one game: a rating, and a time for each shelf that the game is on.

use plaudit_api::v1;
use plaudit_keys::{GameId, Keyed, Stars, UserId, schema};
use plaudit_server::{Error, field};
use plaudit_store::{Field::Bigint, MarkSet, Places, Table, Trace, Transaction};
use serde::{Deserialize, Serialize};

use crate::Game;

/// One of a user's lists of games.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shelf {
    /// Those that they downloaded.
    Downloaded,
    /// Those that they tried.
    Tried,
    /// Those that they like.
    Liked,
    /// Those where they have a live top-level comment. It can't be set.
    Reviewed,
}

impl Shelf {
    /// Reads a request's `shelf`.
    pub fn parse(shelf: i32) -> Result<Self, Error> {
        let shelf = field::choice("shelf", shelf)?;
        let known = SHELVES.iter().find(|known| known.1 == shelf);
        known.map(|known| known.0).ok_or_else(|| Error::invalid("shelf", "is required"))
    }

    /// Its keys.
    pub fn keys(self) -> &'static Keyed<UserId> {
        SHELVES[self as usize].2
    }
}

const SHELVES: [(Shelf, v1::Shelf, &Keyed<UserId>); 4] = [
    (Shelf::Downloaded, v1::Shelf::Downloaded, &schema::DOWNLOADED),
    (Shelf::Tried, v1::Shelf::Tried, &schema::TRIED),
    (Shelf::Liked, v1::Shelf::Liked, &schema::LIKED),
    (Shelf::Reviewed, v1::Shelf::Reviewed, &schema::REVIEWED),
];

const MARKS: MarkSet<GameId, Player> =
    MarkSet { keys: &schema::PLAYERS, place: Some(Player::place) };

/// A user's mark on a game.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// Their rating.
    pub stars: Option<Stars>,
    /// When they gave it.
    pub rate_time: Option<i64>,
    download_time: Option<i64>,
    trial_time: Option<i64>,
    like_time: Option<i64>,
    /// When they last reviewed it, if they have a live top-level comment on it.
    pub review_time: Option<i64>,
    /// How many of those they have, if any.
    pub review_count: Option<i64>,
}

impl Player {
    /// Starts a new game's empty set of players.
    pub fn start(tx: &mut Transaction, game: &GameId) {
        tx.start_marks(&MARKS, game);
    }

    /// What a user has on a game, which may be nothing.
    pub fn find(tx: &mut Transaction, game: &GameId, user: &UserId) -> Self {
        tx.mark(&MARKS, game, user).unwrap_or_default()
    }

    /// Stores it, and with it the game.
    pub fn save(&self, tx: &mut Transaction, id: &GameId, user: &UserId, game: &Game) {
        tx.put_mark(&MARKS, id, user, Some(self).filter(|it| **it != Self::default()));
        tx.put(id, game);
    }

    /// Puts the game on a shelf that can be set, as of `time`, or with none takes it off. Returns
    /// whether that changed anything.
    pub fn shelve(&mut self, game: &mut Game, shelf: Shelf, time: Option<i64>) -> bool {
        let (since, count) = match shelf {
            Shelf::Downloaded => (&mut self.download_time, &mut game.download_count),
            Shelf::Tried => (&mut self.trial_time, &mut game.trial_count),
            Shelf::Liked => (&mut self.like_time, &mut game.like_count),
            Shelf::Reviewed => return false,
        };
        let step = i64::from(time.is_some()) - i64::from(since.is_some());
        if step != 0 {
            (*since, *count) = (time, *count + step);
        }
        step != 0
    }

    /// The shelves that the game is on, as the API has them.
    pub(crate) fn shelves(&self) -> Vec<i32> {
        self.times().map(|(shelf, _)| SHELVES[shelf as usize].1.into()).collect()
    }

    fn times(&self) -> impl Iterator<Item = (Shelf, i64)> {
        let times = [self.download_time, self.trial_time, self.like_time, self.review_time];
        SHELVES.into_iter().zip(times).filter_map(|((shelf, ..), time)| Some((shelf, time?)))
    }

    fn place(&self, user: &UserId, places: &mut Places) {
        for (shelf, time) in self.times() {
            places.put(shelf.keys(), user, time);
        }
    }
}

pub(crate) const PLAYERS: Table = Table {
    family: &schema::PLAYERS.family,
    select: include_str!("select_players.sql"),
    state: &[
        Bigint("stars"),
        Bigint("rate_time"),
        Bigint("download_time"),
        Bigint("trial_time"),
        Bigint("like_time"),
        Bigint("review_time"),
        Bigint("review_count"),
    ],
    content: &[],
    save: &[include_str!("save_players.sql")],
};

/// Those who have reviewed a game are in another index than those who have not.
macro_rules! played {
    () => {
        "(SELECT * FROM players WHERE user_id = $1 AND review_time IS NULL \
         UNION ALL SELECT * FROM players WHERE user_id = $1 AND review_time IS NOT NULL) played"
    };
}

pub(crate) const TRACE: Trace = Trace {
    kind: "shelves",
    export: concat!(
        "SELECT game_id, stars, rate_time, download_time, trial_time, like_time, review_time FROM ",
        played!()
    ),
    find: concat!("SELECT partition, game_id AS id FROM ", played!()),
    erase,
};

/// Drops a rating, and takes the game off the shelves. The user's comments have gone before, and
/// with them the reviewed shelf.
fn erase(tx: &mut Transaction, id: &str, user: &UserId) -> Option<()> {
    let id = id.parse().ok()?;
    let (mut game, mut player) = (tx.get::<Game>(&id)?, Player::find(tx, &id, user));
    game.rate(&mut player, None, tx.now());
    for (shelf, ..) in SHELVES {
        player.shelve(&mut game, shelf, None);
    }
    player.save(tx, &id, user, &game);
    Some(())
}
