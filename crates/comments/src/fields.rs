//! The rules for a comment's fields, the same in every call.

use plaudit_keys::{CommentId, GameId, Stars};
use plaudit_server::{Error, field};

pub(crate) fn game_id(id: &str) -> Result<GameId, Error> {
    field::parse("game_id", id)
}

pub(crate) fn comment_id(id: i64) -> Result<CommentId, Error> {
    field::number("comment_id", id)
}

pub(crate) fn text(text: &str) -> Result<&str, Error> {
    field::text("text", text, 10_000)
}

pub(crate) fn stars(stars: Option<i32>) -> Result<Option<Stars>, Error> {
    stars.map(|stars| field::number("stars", stars)).transpose()
}
