//! Games, and what each user has done with them, as they are stored. `games` and `comments` both
//! build on it, and it serves no call itself.

mod game;
mod player;
mod rating;
mod sources;

use plaudit_api::v1::ErrorReason;
use plaudit_server::Error;
use plaudit_store::{Archived, Schema};

pub use game::{Game, Title, get_game, get_games};
pub use player::{Player, Shelf};
pub use rating::rating;

/// How it is kept in Postgres.
pub const SCHEMA: Schema = Schema {
    tables: &[game::GAMES, player::PLAYERS],
    sources: sources::ALL,
    checks: &[include_str!("check_games.sql")],
    archived: &[
        Archived { table: "games", game_column: Some("id") },
        Archived { table: "players", game_column: Some("game_id") },
    ],
    traces: &[player::TRACE],
};

/// Why a write on a game changed nothing.
#[derive(Debug)]
pub enum Refusal {
    /// There is no such game.
    GameNotFound,
    /// The game takes no new comment, edit or rating.
    CommentsLocked,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::GameNotFound => Self::new(ErrorReason::GameNotFound, "there is no such game"),
            Refusal::CommentsLocked => {
                Self::new(ErrorReason::CommentsLocked, "the game's comments and ratings are locked")
            }
        }
    }
}
