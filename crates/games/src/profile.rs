use futures_util::future::try_join4;
use plaudit_api::v1;
use plaudit_catalog::Shelf;
use plaudit_keys::UserId;
use plaudit_server::Error;
use plaudit_store::Store;

use crate::lists::GameList;

/// A profile has no counts of its own. It reads the sizes that the shelves' pages report.
pub(crate) async fn profile(store: &Store, user: UserId) -> Result<v1::GetProfileResponse, Error> {
    let size = async |shelf| store.size(&GameList::Shelf(user.clone(), shelf)).await;
    let (downloaded_count, tried_count, liked_count, reviewed_count) = try_join4(
        size(Shelf::Downloaded),
        size(Shelf::Tried),
        size(Shelf::Liked),
        size(Shelf::Reviewed),
    )
    .await?;
    Ok(v1::GetProfileResponse { downloaded_count, tried_count, liked_count, reviewed_count })
}
