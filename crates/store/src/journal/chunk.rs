//! Reads as much of a journal as one transaction applies.

use plaudit_keys::Partition;
use serde::Deserialize;
use serde_bytes::ByteBuf;
use serde_json::json;

use super::changes::Changes;
use crate::{
    Error, Result, Store,
    partition::Stamp,
    script::{Effect, Script, pack},
};

/// The layout of journal entries that this release reads.
const FORMAT: &str = "1";
/// How much one script reads, and so how long it holds Redis.
const READ_BYTES: usize = 128 << 10;
/// A chunk ends at this many distinct rows, or at this many bytes of them.
const CHUNK_ROWS: usize = 50_000;
const CHUNK_BYTES: usize = 5 << 20;
/// It also ends after this many reads, however few rows they changed.
const CHUNK_READS: usize = 512;

static READ: Script<Stretch> = Script::new(Effect::Upkeep, include_str!("read.lua"));

#[derive(Deserialize)]
struct Stretch {
    stamp: Stamp,
    /// The journal holds only what came after this position.
    trimmed: i64,
    /// Each entry's position, format and changes.
    entries: Vec<(i64, String, ByteBuf)>,
}

/// What the writes after one position, and up to another, changed.
pub(super) struct Chunk {
    pub after: i64,
    pub upto: i64,
    pub changes: Changes,
}

impl Store {
    /// The chunk that follows `after`, on the way to `cut`. `None` if some of it has been trimmed.
    pub(super) async fn read_chunk(
        &self,
        partition: Partition,
        cut: Stamp,
        after: i64,
    ) -> Result<Option<Chunk>> {
        let (mut changes, mut upto) = (Changes::default(), after);
        'chunk: for _ in 0..CHUNK_READS {
            let op = json!({ "after": upto, "upto": cut.sequence, "bytes": READ_BYTES });
            let Stretch { stamp, trimmed, entries } =
                self.run_opened(&READ, partition, pack(&op)?).await?;
            if trimmed > after {
                return Ok(None);
            }
            if stamp.epoch != cut.epoch || stamp.sequence < upto {
                return Err(Error::Unopened);
            }
            if entries.is_empty() && upto < cut.sequence {
                return Err(Error::bug(format!("the journal of partition {partition} has a hole")));
            }
            for (position, format, entry) in entries {
                match format == FORMAT {
                    true => changes.add(self, &entry)?,
                    // What came before it is committed first.
                    false if upto > after => break 'chunk,
                    false => {
                        return Err(Error::setup(format!(
                            "the journal has an entry in format {format}, which waits for a newer worker"
                        )));
                    }
                }
                upto = position;
            }
            if upto >= cut.sequence || changes.len() >= CHUNK_ROWS || changes.bytes() >= CHUNK_BYTES
            {
                break;
            }
        }
        changes.prepare(self, partition).await?;
        Ok(Some(Chunk { after, upto, changes }))
    }
}
