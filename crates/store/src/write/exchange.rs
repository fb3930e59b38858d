//! One round trip of a writer: it fetches cells, commits a batch, or does the one if it can't do the
//! other. See `exchange.lua`.

use std::collections::BTreeSet;

use bytes::Bytes;
use plaudit_keys::Partition;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{
    cell::Cell,
    commit::Commit,
    known::{Head, Known},
};
use crate::{
    Result, Store,
    script::{Effect, Script, to_msgpack},
};

const SOURCE: &str = include_str!("exchange.lua");
static FETCH: Script<(i64, Answer)> = Script::new(Effect::Upkeep, SOURCE).unbatched();
static COMMIT: Script<(i64, Answer)> = Script::new(Effect::Write, SOURCE).unbatched();

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    /// So many processes have their turns first.
    Waiting(usize),
    /// What the cells hold, and the head if that has moved.
    Fetched { head: Option<Head>, found: Vec<ByteBuf> },
    /// The partition is now at this revision.
    Committed(i64),
}

pub(super) struct Exchange {
    script: &'static Script<(i64, Answer)>,
    partition: Partition,
    op: Bytes,
}

#[derive(Serialize)]
struct Op<'a> {
    writer: &'a str,
    epoch: i64,
    revision: Option<i64>,
    cells: Option<Cells>,
}

/// The keys of some cells, by kind.
#[derive(Default, Serialize)]
struct Cells {
    states: Vec<String>,
    contents: Vec<String>,
    /// A set's key, the name of its header, then users.
    marks: Vec<Vec<String>>,
    notes: Vec<String>,
}

impl Exchange {
    /// With a `commit`, the cells are guesses that it stands on.
    pub fn new(
        partition: Partition,
        writer: &str,
        known: &Known,
        cells: &BTreeSet<Cell>,
        commit: Option<&Commit>,
    ) -> Result<Self> {
        let cells = (!cells.is_empty()).then(|| Cells::new(partition, cells));
        let Head { epoch, revision, .. } = known.head;
        let mut op = to_msgpack(&Op { writer, epoch, revision, cells })?;
        op.extend_from_slice(commit.map_or(&[], |commit| &commit.packed));
        Ok(Self {
            script: if commit.is_some() { &COMMIT } else { &FETCH },
            partition,
            op: op.into(),
        })
    }

    pub async fn send(&self, store: &Store, known: &mut Known) -> Result<Answer> {
        let (time, answer) = store.run(self.script, self.partition, self.op.clone()).await?;
        known.set_clock(time);
        Ok(answer)
    }
}

impl Cells {
    fn new(partition: Partition, cells: &BTreeSet<Cell>) -> Self {
        let (mut keys, prefix) = (Self::default(), partition.prefix());
        for cell in cells {
            let key = [&prefix, cell.name().as_str()].concat();
            match cell {
                Cell::State(_) => keys.states.push(key),
                Cell::Content(_) => keys.contents.push(key),
                Cell::Mark(_, user) => match keys.marks.last_mut().filter(|set| set[0] == key) {
                    Some(set) => set.push(user.as_str().to_owned()),
                    None => keys.marks.push(vec![key, String::new(), user.as_str().to_owned()]),
                },
                Cell::Note(_) | Cell::Header(_) => keys.notes.push(key),
            }
        }
        keys
    }
}
