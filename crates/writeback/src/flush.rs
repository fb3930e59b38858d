use futures_util::{StreamExt, stream};
use plaudit_api::v1;
use plaudit_keys::Partition;
use plaudit_store::{Result, Store};

/// How many partitions are flushed at once.
pub(crate) const AT_ONCE: usize = 2;

/// Flushes every partition. One that fails does not hold up the others.
pub async fn flush(store: &Store) -> Result<v1::FlushResponse> {
    let flush_one = |partition| async move { (partition, store.flush(partition).await) };
    let outcomes: Vec<_> =
        stream::iter(store.partitions()).map(flush_one).buffered(AT_ONCE).collect().await;

    let mut response = v1::FlushResponse::default();
    for (partition, outcome) in outcomes {
        let flushed = outcome?;
        response.write_count += flushed.writes;
        response.set_aside_count += flushed.set_aside;
        if let (Partition::Games(partition), Some((first_id, last_id))) = (partition, flushed.ids) {
            response.ranges.push(v1::CommentRange {
                partition: partition.into(),
                first_id,
                last_id,
            });
        }
    }
    Ok(response)
}
