use plaudit_api::v1::{self, Vote};
use plaudit_board::{Article, PARTITION, Refusal};
use plaudit_server::{Caller, Error, field};
use plaudit_store::Store;

use crate::fields;

pub(crate) async fn vote(
    store: &Store,
    caller: &Caller,
    request: &v1::VoteArticleRequest,
) -> Result<v1::VoteArticleResponse, Error> {
    let (id, user) = (fields::article_id(request.article_id)?, caller.user.clone());
    let vote = match field::choice("vote", request.vote)? {
        Vote::Up => Some(1),
        Vote::Down => Some(-1),
        Vote::None => None,
        Vote::Unspecified => return Err(Error::invalid("vote", "is required")),
    };
    let write = store.write(PARTITION, caller.origin(), move |tx| {
        let mut article = Article::find(tx, id)?;
        if !article.is_open(tx.now()) {
            return Err(Refusal::VotingClosed.into());
        }
        article.vote(tx, id, &user, vote);
        Ok(article.tally(vote))
    });
    write.await
}
