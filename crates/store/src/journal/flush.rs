//! Moves a partition's journal to Postgres, one bounded chunk per transaction.
//!
//! A chunk is read and applied under the partition's row lock, from the watermark that it then
//! moves. So a second worker, or a crash at any point, repeats nothing and skips nothing. Redis is
//! trimmed and released only after the commit.

use futures_util::{StreamExt, TryFutureExt, stream};
use plaudit_keys::Partition;
use serde::Deserialize;
use serde_bytes::ByteBuf;
use serde_json::json;

use super::{
    Ledger, Retention,
    changes::{Changes, SetAside},
};
use crate::{
    Error, Pending, Result, Store,
    partition::Stamp,
    script::{Effect, Script, pack},
};

/// The layout of journal entries that this release reads.
const FORMAT: &str = "1";
/// How much one script reads, and so how long it holds Redis.
const READ_BYTES: usize = 128 << 10;
/// A chunk ends at this many distinct rows, or at this many bytes of them.
const CHUNK_ROWS: usize = 60_000;
const CHUNK_BYTES: usize = 8 << 20;
/// It also ends after this many reads, however few rows they changed.
const CHUNK_READS: usize = 512;

static CUT: Script<(Stamp, bool)> = Script::new(Effect::Upkeep, include_str!("cut.lua"));
static READ: Script<Stretch> = Script::new(Effect::Upkeep, include_str!("read.lua"));
static TRIM: Script<bool> = Script::new(Effect::Upkeep, include_str!("trim.lua"));

#[derive(Deserialize)]
struct Stretch {
    stamp: Stamp,
    /// The journal holds only what came after this position.
    trimmed: i64,
    /// Each entry's position, format and changes.
    entries: Vec<(i64, String, ByteBuf)>,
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

/// How far one transaction got.
struct Chunk {
    watermark: i64,
    set_aside: Vec<SetAside>,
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
            let (cut, all_sealed) = self.run_opened(&CUT, partition, pack(&true)?).await?;
            self.flush_up_to(partition, cut, retention, flushed).await?;
            if all_sealed {
                break;
            }
        }
        Ok(())
    }

    async fn flush_up_to(
        &self,
        partition: Partition,
        cut: Stamp,
        retention: Retention,
        flushed: &mut Flushed,
    ) -> Result<()> {
        loop {
            let chunk = self.flush_chunk(partition, cut, flushed).await?;
            let trim = pack(&json!({ "epoch": cut.epoch, "upto": chunk.watermark }))?;
            if !self.run_opened(&TRIM, partition, trim).await? {
                return Err(Error::Unopened);
            }
            if chunk.watermark >= cut.sequence {
                flushed.set_aside = chunk.set_aside.len().try_into().unwrap_or(i64::MAX);
                return self.release(partition, cut, &chunk.set_aside, retention).await;
            }
        }
    }

    async fn flush_chunk(
        &self,
        partition: Partition,
        cut: Stamp,
        flushed: &mut Flushed,
    ) -> Result<Chunk> {
        let mut ledger = Ledger::lock(self, partition).await?;
        let mut changes = Changes::reopen_set_aside(self, &mut ledger).await?;
        let mut watermark = ledger.watermark;
        'chunk: for _ in 0..CHUNK_READS {
            let op = json!({ "after": watermark, "upto": cut.sequence, "bytes": READ_BYTES });
            let Stretch { stamp, trimmed, entries } =
                self.run_opened(&READ, partition, pack(&op)?).await?;
            if trimmed > ledger.watermark {
                return Err(ledger.behind_journal());
            }
            if stamp.epoch != cut.epoch || stamp.epoch != ledger.epoch || stamp.sequence < watermark
            {
                return Err(Error::Unopened);
            }
            if entries.is_empty() && watermark < cut.sequence {
                return Err(Error::bug(format!("the journal of partition {partition} has a hole")));
            }
            for (position, format, entry) in entries {
                match format == FORMAT {
                    true => changes.add(self, &entry)?,
                    // What came before it is committed first.
                    false if watermark > ledger.watermark => break 'chunk,
                    false => {
                        return Err(Error::setup(format!(
                            "the journal has an entry in format {format}, which waits for a newer worker"
                        )));
                    }
                }
                watermark = position;
            }
            if watermark >= cut.sequence
                || changes.len() >= CHUNK_ROWS
                || changes.bytes() >= CHUNK_BYTES
            {
                break;
            }
        }

        let (writes, ids) = (watermark - ledger.watermark, changes.minted);
        let set_aside = changes.save(self, &mut ledger).await?;
        ledger.commit_flush(watermark, ids).await?;
        flushed.writes += writes;
        flushed.ids = super::changes::span(flushed.ids, ids);
        Ok(Chunk { watermark, set_aside })
    }
}
