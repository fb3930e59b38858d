use plaudit_api::v1;
use plaudit_board::{Article, ArticleText, PARTITION, Refusal, VOTES};
use plaudit_server::{Caller, Error, Listed, field::set};
use plaudit_store::Store;

use crate::fields;

/// Edits an article's title and text. What is unset stays.
pub(crate) async fn update(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateArticleRequest,
) -> Result<v1::Article, Error> {
    let (id, user) = (fields::article_id(request.article_id)?, caller.user.clone());
    let title = request.title.as_deref().map(fields::title).transpose()?.map(String::from);
    let text = request.text.as_deref().map(fields::text).transpose()?.map(String::from);
    let write = store.write(PARTITION, caller.origin(), move |tx| {
        let article = Article::find_own(tx, id, &user, false)?;
        let vote = tx.mark(&VOTES, &id, &user);
        let mut row = tx.row(id, article, vote);
        let headline = &mut row.content;
        if headline.link.is_empty() && text.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Refusal::NothingLeft.into());
        }
        let stored = headline.has_text.then(|| tx.get::<ArticleText>(&id)).flatten();
        let mut stored = stored.unwrap_or_default();

        let has_new_text = set(&mut stored.text, text.clone());
        if has_new_text {
            tx.create(&id, &stored, None);
        }
        if set(&mut headline.title, title.clone()) || has_new_text {
            (headline.has_text, headline.update_time) = (!stored.text.is_empty(), tx.now());
            tx.edit(&id, &row.state, headline);
        }
        Ok(v1::Article { text: stored.text, ..Article::message(&row) })
    });
    write.await
}
