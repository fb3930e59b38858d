//! The rules for a comment's fields, the same in every call.

use plaudit_keys::{CommentId, GameId, Stars, UserId};
use plaudit_server::{Caller, Error, field};
use serde::Serialize;

/// The comment that a call is about, and who is calling.
#[derive(Serialize)]
pub(crate) struct Target<'a> {
    pub game_id: GameId,
    id: CommentId,
    user: &'a UserId,
}

impl<'a> Target<'a> {
    pub fn parse(caller: &'a Caller, game: &str, comment: i64) -> Result<Self, Error> {
        Ok(Self { game_id: game_id(game)?, id: comment_id(comment)?, user: &caller.user })
    }
}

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
