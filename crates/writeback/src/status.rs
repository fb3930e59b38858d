use std::time::Duration;

use futures_util::future::try_join_all;
use plaudit_api::{timestamp, v1};
use plaudit_store::{Result, Status, Store};

/// How the flushes of all partitions stand.
pub async fn status(store: &Store) -> Result<v1::GetStatusResponse> {
    let partitions =
        try_join_all(store.partitions().map(|partition| store.status(partition))).await?;
    let backlog_age =
        partitions.iter().filter_map(|status| Some(age(status, status.oldest_write_time?))).max();
    let last_error =
        partitions.iter().map(|status| &status.last_error).find(|error| !error.is_empty());
    Ok(v1::GetStatusResponse {
        backlog: partitions.iter().map(|status| status.backlog).sum(),
        backlog_age: backlog_age.and_then(|age| age.try_into().ok()),
        last_flush_time: partitions.iter().map(|status| status.flush_time).min().map(timestamp),
        last_error: last_error.cloned().unwrap_or_default(),
        set_aside_count: partitions.iter().map(|status| status.set_aside).sum(),
    })
}

/// How long before the status was read `time` was.
pub(crate) fn age(status: &Status, time: i64) -> Duration {
    Duration::from_micros((status.now - time).try_into().unwrap_or_default())
}
