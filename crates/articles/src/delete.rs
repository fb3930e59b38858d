use plaudit_api::v1;
use plaudit_board::{Article, PARTITION};
use plaudit_server::{Caller, Error};
use plaudit_store::Store;

use crate::fields;

pub(crate) async fn delete(
    store: &Store,
    caller: &Caller,
    request: &v1::DeleteArticleRequest,
) -> Result<(), Error> {
    let id = fields::article_id(request.article_id)?;
    let (user, moderator) = (caller.user.clone(), caller.moderates());
    let write = store.write(PARTITION, caller.origin(), move |tx| {
        Article::find_own(tx, id, &user, moderator)?.delete(tx, id);
        Ok(())
    });
    write.await
}
