//! Moves a partition's journal to Postgres, one bounded chunk per transaction.
//!
//! A chunk is applied under the partition's row lock, and only if it starts at the watermark that it
//! then moves. So a second worker, or a crash at any point, repeats nothing and skips nothing. Redis is
//! trimmed and released only after the commit.

use futures_util::{StreamExt, TryFutureExt, future::join, stream};
use plaudit_keys::Partition;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Ledger, Retention,
    changes::{SetAside, span},
    chunk::Chunk,
};
use crate::{
    Error, Pending, Result, Store,
    partition::Stamp,
    script::{Effect, Script, pack},
};

/// Were Postgres to get ahead of the replicas, a failover would discard Redis's copy, and with it the
/// request IDs that keep a retry from counting twice.
static CUT: Script<Cut> = Script::new(Effect::Fence, include_str!("cut.lua"));
static TRIM: Script<bool> = Script::new(Effect::Upkeep, include_str!("trim.lua"));

/// Where a flush began.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cut {
    /// Its sequence is what the flush must reach.
    stamp: Stamp,
    /// The position up to which the logs are sealed.
    generation: i64,
}

/// What a flush of one partition wrote.
#[derive(Debug, Default)]
pub struct Flushed {
    /// How many writes.
    pub writes: i64,
    /// The first and last new ID.
    pub ids: Option<(i64, i64)>,
    /// How many rows Postgres refused.
    pub set_aside: i64,
}

impl Store {
    /// How many partitions a process should flush at once.
    pub const FLUSHES_AT_ONCE: usize = 2;

    /// Returns once Postgres has every write that the partition had acknowledged, and Redis has
    /// released them. The outcome is noted for [`Store::status`].
    pub fn flush(&self, partition: Partition, retention: Retention) -> Pending<'_, Flushed> {
        Box::pin(async move {
            let flushed = self.flush_in_any_epoch(partition, retention).await;
            if let Err(error) = &flushed {
                self.note_failure(partition, error).await;
            }
            flushed
        })
    }

    /// Flushes every partition, a few at a time. One that fails does not hold up the others.
    pub async fn flush_all(&self, retention: Retention) -> Result<Vec<(Partition, Flushed)>> {
        let flushes: Vec<_> = self
            .partitions()
            .map(|partition| self.flush(partition, retention).map_ok(move |it| (partition, it)))
            .collect();
        stream::iter(flushes)
            .buffered(Self::FLUSHES_AT_ONCE)
            .collect::<Vec<_>>()
            .await
            .into_iter()
            .collect()
    }

    /// Flushes for work that must then find every acknowledged write in Postgres's tables.
    pub async fn flush_completely(&self, retention: Retention) -> Result<()> {
        let partitions = self.flush_all(retention).await?;
        match partitions.iter().map(|(_, flushed)| flushed.set_aside).sum::<i64>() {
            0 => Ok(()),
            rows => Err(Error::setup(format!(
                "Postgres refused rows; first mend the {rows} in the table set_aside"
            ))),
        }
    }

    async fn flush_in_any_epoch(
        &self,
        partition: Partition,
        retention: Retention,
    ) -> Result<Flushed> {
        let mut flushed = Flushed::default();
        for _ in 0..3 {
            match self.flush_in_one_epoch(partition, retention, &mut flushed).await {
                Err(Error::Unopened) => self.open(partition).await?,
                outcome => return outcome.map(|()| flushed),
            }
        }
        Err(Error::unavailable("Redis keeps changing epochs"))
    }

    /// Fails with [`Error::Unopened`] if Redis and Postgres are, or come to be, in different epochs.
    async fn flush_in_one_epoch(
        &self,
        partition: Partition,
        retention: Retention,
        flushed: &mut Flushed,
    ) -> Result<()> {
        // What an unfinished flush has sealed must be dropped before more can be, in a second round.
        for _ in 0..2 {
            let cut = self.run_opened(&CUT, partition, pack(&true)?).await?;
            let set_aside = self.flush_up_to(partition, cut.stamp, flushed).await?;
            self.release(partition, cut, &set_aside, retention).await?;
            if cut.generation == cut.stamp.sequence {
                break;
            }
        }
        Ok(())
    }

    async fn flush_up_to(
        &self,
        partition: Partition,
        cut: Stamp,
        flushed: &mut Flushed,
    ) -> Result<Vec<SetAside>> {
        let mut ahead: Option<Chunk> = None;
        loop {
            let mut ledger = Ledger::lock(self, partition).await?;
            let chunk = match ahead.filter(|chunk| chunk.after == ledger.watermark) {
                Some(chunk) => Some(chunk),
                None => self.read_chunk(partition, cut, ledger.watermark).await?,
            };
            let Chunk { after, upto, changes } = chunk.ok_or_else(|| ledger.behind_journal())?;
            if ledger.epoch != cut.epoch {
                return Err(Error::Unopened);
            }
            let ids = changes.minted;
            let save = async {
                let set_aside = changes.save(self, &mut ledger).await?;
                ledger.commit_flush(upto, ids).await.map(|()| set_aside)
            };
            // Whatever keeps the next chunk from being read now will show when it is read again.
            let read_ahead = async {
                if upto < cut.sequence {
                    self.read_chunk(partition, cut, upto).await.ok()?
                } else {
                    None
                }
            };
            let (set_aside, next) = join(save, read_ahead).await;
            let set_aside = set_aside?;
            flushed.writes += upto - after;
            flushed.ids = span(flushed.ids, ids);

            let trim = pack(&json!({ "epoch": cut.epoch, "upto": upto }))?;
            if !self.run_opened(&TRIM, partition, trim).await? {
                return Err(Error::Unopened);
            }
            if upto >= cut.sequence {
                flushed.set_aside = set_aside.len().try_into().unwrap_or(i64::MAX);
                return Ok(set_aside);
            }
            ahead = next;
        }
    }
}
