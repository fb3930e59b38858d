use plaudit_api::v1;
use plaudit_catalog::Shelf;
use plaudit_keys::UserId;
use plaudit_server::Error;
use plaudit_store::{List, Row, Size, Store};

use crate::lists::GameList;

/// A profile has no counts of its own. It reads the sizes that the shelves' pages report.
pub(crate) async fn profile(store: &Store, user: UserId) -> Result<v1::GetProfileResponse, Error> {
    let shelves = [Shelf::Downloaded, Shelf::Tried, Shelf::Liked, Shelf::Reviewed]
        .map(|shelf| GameList::Shelf(user.clone(), shelf).name());
    let parts =
        store.game_partitions().iter().flat_map(|at| shelves.iter().map(move |shelf| (at, shelf)));
    let parts = store.get_many::<Size>(&parts.collect::<Vec<_>>(), None).await?;
    let [downloaded_count, tried_count, liked_count, reviewed_count] =
        shelves.map(|shelf| parts.iter().filter(|part| part.id == shelf).map(Row::size).sum());
    Ok(v1::GetProfileResponse { downloaded_count, tried_count, liked_count, reviewed_count })
}
