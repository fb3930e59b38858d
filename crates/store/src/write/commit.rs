//! Turns a batch's changes into commands for Redis, and into its entry in the journal.
//!
//! An entry's ID is `<sequence>-<epoch>`. Its `changes` are a list of the rows as the batch left
//! them, each `[family, id, user, state, content]`, then the first and last ID that it handed out,
//! and then `[list, step]` for each counted list that gained or lost members. Entries are stored
//! data, so a new layout needs a new `format`.

use plaudit_keys::Partition;
use serde::Serialize;
use serde_bytes::Bytes;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    cell::{Cell, Change, Keeping},
    ids::Lease,
    known::Known,
    transaction::Done,
};
use crate::{
    Result,
    recent::fingerprint,
    script::{Strings, to_msgpack},
};

/// The header of a set of marks that is all in Redis. See `cache.lua`.
const COMPLETE: &[u8] = b"*";

/// A batch as `exchange.lua` stores it.
pub(super) struct Commit {
    pub packed: bytes::Bytes,
    /// The hashes of the keys that it pins.
    pub pinned: Vec<u128>,
}

#[derive(Serialize)]
struct Summary {
    /// Whether anything changed at all.
    changed: bool,
    /// The rest is for a batch that goes into the journal.
    sequence: Option<i64>,
    time: i64,
    lease: Option<Lease>,
}

type Row<'a> = (&'a str, &'a str, &'a str, &'a Bytes, Option<&'a Bytes>);

#[derive(Default)]
struct Builder<'a> {
    prefix: String,
    version: String,
    /// Each command, after the number of its parts.
    commands: Strings,
    /// The keys that may have a TTL, and their hashes.
    unpinned: (Strings, Vec<u128>),
    /// The keys of the records that are parked, and each of those with its packed fields.
    parked: (Strings, Strings),
    fingerprints: Vec<u8>,
    rows: Vec<Row<'a>>,
}

impl Commit {
    pub fn new(partition: Partition, known: &Known, done: &mut Done) -> Result<Self> {
        let sequence = known.head.sequence + done.journaled;
        let (prefix, version) = (partition.prefix(), sequence.to_string());
        let mut builder = Builder { prefix, version, ..Builder::default() };
        let mut changes: Vec<_> = done.changes.iter().collect();
        changes.sort_unstable_by_key(|&(cell, _)| (cell.name(), cell));
        for of_one_key in changes.chunk_by(|a, b| a.0.name() == b.0.name()) {
            builder.add(known, of_one_key);
        }
        let Builder { version, mut commands, unpinned, parked, mut fingerprints, rows, .. } =
            builder;
        if parked.0.len() > 0 {
            // Redis may have cached that they don't exist.
            commands.push_count(1 + parked.0.len()).push(&[b"DEL"]).append(&parked.0);
        }
        let (logs, lists) = done.moves.encode(&version);
        fingerprints.extend(lists.iter().flat_map(|(list, _)| fingerprint(list).to_le_bytes()));
        let steps: Vec<_> = lists.iter().filter(|(_, step)| step.is_some()).collect();

        let summary = Summary {
            changed: !changes.is_empty(),
            sequence: (done.journaled > 0).then_some(sequence),
            time: done.now,
            lease: done.lease.minted.map(|_| done.lease),
        };
        let mut texts = Strings::default();
        texts.push(&[&to_msgpack(&rows)?, &to_msgpack(&done.lease.minted)?, &to_msgpack(&steps)?]);
        texts.push(&[&fingerprints]);
        let packed = Strings::after(&summary, &[&texts, &commands, &unpinned.0, &parked.1, &logs])?;
        Ok(Self { packed, pinned: unpinned.1 })
    }
}

impl<'a> Builder<'a> {
    /// Adds the changes to one key.
    fn add(&mut self, known: &Known, cells: &[(&'a Cell, &'a Change)]) {
        let (name, keeping) = (cells[0].0.name(), cells[0].1.keeping);
        let mut args = self.arguments(cells);
        let key = &[self.prefix.as_bytes(), name.as_str().as_bytes()];
        let mut run = |verb: &[u8], args: &Strings| {
            self.commands.push_count(2 + args.len()).push(&[verb]).push(key).append(args);
        };
        match keeping {
            Keeping::Until(time) => {
                return run(b"SET", args.push(&[b"PXAT"]).push_number(time / 1_000 + 1));
            }
            Keeping::Pinned => {
                run(b"HSET", &args);
                let hash = xxh3_128(name.as_str().as_bytes());
                if !known.is_pinned(hash) {
                    self.unpinned.0.push(key);
                    self.unpinned.1.push(hash);
                }
            }
            Keeping::Parked => {
                let mut fields = Vec::new();
                args.write(&mut fields);
                self.parked.0.push(key);
                self.parked.1.push(key).push(&[&fields]);
            }
        }
        self.fingerprints.extend(fingerprint(name.as_str()).to_le_bytes());
    }

    /// What follows the key in the command that stores its cells. It also notes their rows.
    fn arguments(&mut self, cells: &[(&'a Cell, &'a Change)]) -> Strings {
        let ((family, id), mut args) = (cells[0].0.name().parts(), Strings::default());
        for (cell, Change { packed, .. }) in cells {
            match cell {
                Cell::State(_) => {
                    args.push(&[b"version"]).push(&[self.version.as_bytes()]);
                    args.push(&[b"state"]).push(&[packed]);
                    self.rows.push((family, id, "", Bytes::new(packed), None));
                }
                // It comes just after its state.
                Cell::Content(_) => {
                    args.push(&[b"content"]).push(&[packed]);
                    if let Some((.., content)) = self.rows.last_mut().filter(|_| !packed.is_empty())
                    {
                        *content = Some(Bytes::new(packed));
                    }
                }
                Cell::Mark(_, user) => {
                    args.push(&[user.as_str().as_bytes()]).push(&[packed]);
                    self.rows.push((family, id, user.as_str(), Bytes::new(packed), None));
                }
                Cell::Header(_) => drop(args.push(&[]).push(&[COMPLETE])),
                Cell::Note(_) => drop(args.push(&[packed])),
            }
        }
        args
    }
}
