use plaudit_api::v1::{self, Vote};
use plaudit_board::{PARTITION, Refusal};
use plaudit_keys::{ArticleId, UserId};
use plaudit_server::{Caller, Error, field};
use plaudit_store::{Store, WriteScript};
use serde::Serialize;

use crate::fields;

static VOTE: WriteScript<(i64, i64, i64), Refusal> =
    WriteScript::new(include_str!("vote.lua"), &[plaudit_board::LUA]);

#[derive(Serialize)]
struct Cast<'a> {
    id: ArticleId,
    user: &'a UserId,
    vote: Option<i8>,
}

pub(crate) async fn vote(
    store: &Store,
    caller: &Caller,
    request: &v1::VoteArticleRequest,
) -> Result<v1::VoteArticleResponse, Error> {
    let id = fields::article_id(request.article_id)?;
    let vote = match field::choice("vote", request.vote)? {
        Vote::Up => Some(1),
        Vote::Down => Some(-1),
        Vote::None => None,
        Vote::Unspecified => return Err(Error::invalid("vote", "is required")),
    };
    let op = Cast { id, user: &caller.user, vote };
    let (upvotes, downvotes, score) = store.write(&VOTE, PARTITION, &op).await??;
    Ok(v1::VoteArticleResponse {
        votes: upvotes - downvotes,
        upvotes,
        downvotes,
        score,
        my_vote: request.vote,
    })
}
