//! A partition's row in Postgres, under its lock.

use plaudit_keys::Partition;
use sqlx::{PgTransaction, Postgres, Transaction};

use crate::{Error, Result, Store, postgres::bounded};

/// A transaction that holds a partition's row lock, which orders its flushes and its epochs.
pub(crate) struct Ledger {
    pub transaction: Transaction<'static, Postgres>,
    pub partition: Partition,
    /// The only epoch in which a flush may commit.
    pub epoch: i64,
    /// The epoch of the flush that set the watermark.
    pub watermark_epoch: i64,
    /// Postgres holds the state after the journal's writes up to this one.
    pub watermark: i64,
    pub flush_time: i64,
}

impl Ledger {
    pub async fn lock(store: &Store, partition: Partition) -> Result<Self> {
        let mut transaction: PgTransaction<'static> =
            bounded(store.postgres.upkeep.begin()).await?;
        let query = sqlx::query_as(
            "SELECT epoch, watermark_epoch, watermark, micros(flush_time) \
             FROM partitions WHERE id = $1 FOR UPDATE",
        );
        let (epoch, watermark_epoch, watermark, flush_time) =
            bounded(query.bind(partition.number()).fetch_one(&mut *transaction)).await?;
        Ok(Self { transaction, partition, epoch, watermark_epoch, watermark, flush_time })
    }

    /// Shows Postgres that the lock's holder is alive, and fails if the lock is lost.
    pub async fn keep_lock(&mut self) -> Result<()> {
        bounded(sqlx::query("SELECT").execute(&mut *self.transaction)).await.map(drop)
    }

    pub async fn commit_epoch(mut self, epoch: i64) -> Result<()> {
        let query = sqlx::query("UPDATE partitions SET epoch = $2 WHERE id = $1");
        bounded(query.bind(self.partition.number()).bind(epoch).execute(&mut *self.transaction))
            .await?;
        bounded(self.transaction.commit()).await
    }

    /// Moves the watermark, records the range of IDs that were written, and commits.
    pub async fn commit_flush(mut self, watermark: i64, ids: Option<(i64, i64)>) -> Result<()> {
        let (first_id, last_id) = ids.unzip();
        let query = sqlx::query(include_str!("advance.sql"))
            .bind(self.partition.number())
            .bind(watermark)
            .bind(first_id)
            .bind(last_id);
        bounded(query.execute(&mut *self.transaction)).await?;
        bounded(self.transaction.commit()).await
    }

    pub fn behind_journal(&self) -> Error {
        Error::setup(format!(
            "Postgres is behind the journal of partition {}: it has the writes up to {}, and later \
             ones have already left Redis. Restore a newer Postgres, or empty Redis to go on from this one",
            self.partition, self.watermark,
        ))
    }
}
