use plaudit_api::v1;
use plaudit_board::{Article, ArticleText, PARTITION, Refusal};
use plaudit_keys::{ArticleId, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::Store;

pub(crate) async fn get(
    store: &Store,
    viewer: Option<&UserId>,
    id: ArticleId,
) -> Result<v1::Article, Error> {
    let row =
        store.get::<Article>(PARTITION, &id, viewer).await?.ok_or(Refusal::ArticleNotFound)?;
    let mut article = Article::message(&row);
    if row.content.has_text {
        let text = store.get::<ArticleText>(PARTITION, &id, None).await?;
        article.text = text.map(|row| row.state.text).unwrap_or_default();
    }
    Ok(article)
}

pub(crate) async fn get_many(
    store: &Store,
    viewer: Option<&UserId>,
    ids: &[i64],
) -> Result<Vec<v1::Article>, Error> {
    let ids: Vec<ArticleId> =
        field::batch("article_ids", ids, |name, &id| field::number(name, id))?;
    let ids: Vec<_> = ids.iter().map(|id| (PARTITION, id)).collect();
    Ok(store.get_many(&ids, viewer).await?.iter().map(Article::message).collect())
}
