use plaudit_api::v1;
use plaudit_keys::Partition;
use plaudit_store::{Result, Retention, Store};

/// Flushes every partition.
pub async fn flush(store: &Store) -> Result<v1::FlushResponse> {
    let mut response = v1::FlushResponse::default();
    for (partition, flushed) in store.flush_all(Retention::Usual).await? {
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
