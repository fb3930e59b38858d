//! How the flushes stand, as metrics.

use std::time::Duration;

use plaudit_keys::Partition;
use plaudit_store::{Result, Store};
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use crate::status::age;

const INTERVAL: Duration = Duration::from_secs(1);

/// The name and the help of each gauge, in the order of [`read`].
const GAUGES: [(&str, &str); 6] = [
    ("backlog_writes", "Acknowledged writes that Postgres lacks"),
    ("backlog_age_seconds", "How long the oldest of them has waited"),
    ("last_flush_age_seconds", "The time since the last flush ended"),
    ("flush_failing", "1 if the last flush failed or was interrupted"),
    ("set_aside_rows", "Rows that Postgres refused"),
    ("redis_memory_percent", "The share of maxmemory that is used; 0 with no limit"),
];

/// Adds the gauges, and returns what keeps them up to date for as long as it runs. A partition that
/// can't be read has none, so that no alert takes old figures for good ones.
pub fn observe(
    store: Store,
    flush_interval: Duration,
    registry: &mut Registry,
) -> impl Future<Output = ()> + use<> {
    let interval = <Gauge>::default();
    interval.set(seconds(flush_interval));
    registry.register("flush_interval_seconds", "How often the worker flushes", interval);
    let gauges = GAUGES.map(|(name, help)| {
        let gauge = Family::<[(&str, String); 1], Gauge>::default();
        registry.register(name, help, gauge.clone());
        gauge
    });
    async move {
        loop {
            for partition in store.partitions() {
                let labels = [("partition", partition.to_string())];
                let figures = read(&store, partition).await.ok();
                for (at, gauge) in gauges.iter().enumerate() {
                    match figures {
                        Some(figures) => drop(gauge.get_or_create(&labels).set(figures[at])),
                        None => drop(gauge.remove(&labels)),
                    }
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }
}

async fn read(store: &Store, partition: Partition) -> Result<[i64; GAUGES.len()]> {
    let status = store.status(partition).await?;
    Ok([
        status.backlog,
        status.oldest_write_time.map_or(0, |time| seconds(age(&status, time))),
        seconds(age(&status, status.flush_time)),
        (status.unfinished || (status.set_aside == 0 && !status.last_error.is_empty())).into(),
        status.set_aside,
        store.memory_percent(partition).await?.cast_signed(),
    ])
}

fn seconds(duration: Duration) -> i64 {
    duration.as_secs().cast_signed()
}
