//! Threads on games: the lists that a top-level comment is in, and what it adds to its game and to
//! its author's reviewed shelf.

use plaudit_catalog::{Game, Player};
use plaudit_keys::{CommentId, GameId, Stars, schema};
use plaudit_server::Error;
use plaudit_store::{Places, Transaction};

use crate::{refusal::Refusal, thread::Comment};

pub(crate) fn place(comment: &Comment, places: &mut Places) {
    let Comment { subject: game, author, heat, create_time, .. } = comment;
    places.put(&schema::COMMENTS_HOT, game, *heat);
    places.put(&schema::COMMENTS_NEW, game, *create_time);
    if let Some(starred) = comment.stars.map(|stars| (stars, game.clone())) {
        places.put(&schema::STARRED_HOT, &starred, *heat);
        places.put(&schema::STARRED_NEW, &starred, *create_time);
    }
    places.put(&schema::USER_COMMENTS, author, *create_time);
    places.put(&schema::USER_GAME_COMMENTS, &(author.clone(), game.clone()), *create_time);
}

/// A live comment on a game. Refuses if either is not there.
pub(crate) fn find(tx: &mut Transaction, game: &GameId, id: CommentId) -> Result<Comment, Error> {
    if let Some(comment) = Comment::find(tx, game, id) {
        return Ok(comment);
    }
    Game::find(tx, game)?;
    Err(Refusal::CommentNotFound.into())
}

/// Counts a comment's stars in or out of the game's lists by stars.
pub(crate) fn count_stars(game: &mut Game, stars: Option<Stars>, step: i64) {
    if let Some(stars) = stars {
        game.starred_comment_counts[stars.index()] += step;
    }
}

/// Counts a top-level comment in or out of its game and its author's reviewed shelf.
pub(crate) fn count(game: &mut Game, author: &mut Player, comment: &Comment, step: i64) {
    game.comment_count += step;
    game.pinned_count += step * i64::from(comment.pinned);
    count_stars(game, comment.stars, step);

    let latest = author.review_time.max((step > 0).then_some(comment.create_time));
    author.review_count = Some(author.review_count.unwrap_or(0) + step).filter(|left| *left > 0);
    author.review_time = author.review_count.and(latest);
}

/// Deletes a comment that is not yet deleted itself, and with `void_rating` drops its author's
/// rating too.
pub(crate) fn delete(
    tx: &mut Transaction,
    id: CommentId,
    comment: &mut Comment,
    void_rating: bool,
) {
    comment.deleted = true;
    tx.put(&id, comment);
    let Comment { subject, author, .. } = &*comment;
    if let Some(top) = comment.top_id() {
        Comment::count_reply(tx, top, author, -1);
    }
    if (void_rating || comment.parent_id.is_none())
        && let Some(mut game) = tx.get::<Game>(subject)
    {
        let mut player = Player::find(tx, subject, author);
        if comment.parent_id.is_none() {
            count(&mut game, &mut player, comment, -1);
        }
        if void_rating {
            game.rate(&mut player, None, tx.now());
        }
        player.save(tx, subject, author, &game);
    }
}
