//! Decides when each partition is flushed.
//!
//! Everything that it goes by is kept in Redis, so a restart resets no clock, a second worker does
//! not double the flushes, and Postgres hears nothing in between.

use std::time::Duration;

use futures_util::future::join_all;
use plaudit_keys::Partition;
use plaudit_store::{Result, Retention, Store};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{flush, status::age};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_DELAY: Duration = Duration::from_secs(2);
/// This many waiting writes, shared among the game partitions, bring a flush forward.
const MAX_BACKLOG: i64 = 200_000;

/// Flushes every `interval`, and early when need be. Once `stopping` is cancelled it flushes a last
/// time, and fails if that does.
pub async fn work(store: &Store, interval: Duration, stopping: &CancellationToken) -> Result<()> {
    let turns = Semaphore::new(Store::FLUSHES_AT_ONCE);
    let partitions = store.partitions().map(|partition| tend(store, partition, interval, &turns));
    // A flush that is dropped here rolls back, and the last one takes over from its watermark.
    stopping.run_until_cancelled(join_all(partitions)).await;
    let writes = flush(store).await?.write_count;
    tracing::info!(writes, "flushed before stopping");
    Ok(())
}

async fn tend(store: &Store, partition: Partition, interval: Duration, turns: &Semaphore) {
    loop {
        let delay = match flush_if_due(store, partition, interval, turns).await {
            Ok(()) => CHECK_INTERVAL,
            Err(error) => {
                tracing::error!(%partition, %error, "can't flush; trying again shortly");
                RETRY_DELAY
            }
        };
        tokio::time::sleep(delay).await;
    }
}

async fn flush_if_due(
    store: &Store,
    partition: Partition,
    interval: Duration,
    turns: &Semaphore,
) -> Result<()> {
    let status = store.status(partition).await?;
    let sharing =
        if partition == Partition::Articles { 1 } else { store.game_partitions().0.get() };
    let cause = if status.unfinished {
        Some("the last flush did not finish")
    } else if age(&status, status.flush_time) >= interval {
        Some("schedule")
    } else if status.backlog * i64::from(sharing) >= MAX_BACKLOG {
        Some("backlog")
    } else {
        None
    };
    let short_of_memory = store.is_short_of_memory(partition).await?;
    if short_of_memory {
        store.evict(partition).await?;
    }
    if let Some(cause) = cause.or((short_of_memory && status.backlog > 0).then_some("memory")) {
        let _turn = turns.acquire().await;
        let flushed = store.flush(partition, Retention::Usual).await?;
        if flushed.writes > 0 {
            tracing::info!(%partition, cause, writes = flushed.writes, ids = ?flushed.ids, "flushed");
        }
    }
    store.renew_lease(partition).await
}
