use plaudit_api::v1;
use plaudit_catalog::{Game, Player};
use plaudit_server::{Caller, Error, Listed, field::set};
use plaudit_store::{Row, Store};

use crate::{fields, refusal::Refusal, review, thread::Comment};

/// Edits a comment's text and stars. What is unset stays, and stars also rate the game.
pub(crate) async fn update(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateCommentRequest,
) -> Result<v1::Comment, Error> {
    let (game_id, id) =
        (fields::game_id(&request.game_id)?, fields::comment_id(request.comment_id)?);
    let text = request.text.as_deref().map(fields::text).transpose()?.map(String::from);
    let (user, stars) = (caller.user.clone(), fields::stars(request.stars)?);
    let write = store.write(store.partition_of(&game_id), caller.origin(), move |tx| {
        let (mut game, comment) = (Game::find(tx, &game_id)?, review::find(tx, &game_id, id)?);
        if comment.author != user {
            return Err(Refusal::NotAuthor.into());
        } else if stars.is_some() && comment.parent_id.is_some() {
            return Err(Refusal::StarsOnReply.into());
        }
        game.check_unlocked()?;

        let mut row = comment.seen_by(tx, id, &user);
        let Row { state: comment, content: words, .. } = &mut row;
        if let Some(given) = stars {
            let mut player = Player::find(tx, &game_id, &user);
            if stars != comment.stars || stars != player.stars {
                review::count_stars(&mut game, comment.stars, -1);
                review::count_stars(&mut game, stars, 1);
                game.rate(&mut player, Some((given, tx.now())), tx.now());
                player.save(tx, &game_id, &user, &game);
            }
        }
        if set(&mut words.text, text.clone()) | set(&mut comment.stars, stars.map(Some)) {
            words.update_time = tx.now();
            tx.edit(&id, comment, words);
        }
        Ok(Comment::message(&row))
    });
    write.await
}
