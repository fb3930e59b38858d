//! Turns a batch's changes into commands for Redis, and into its entry in the journal.
//!
//! An entry's ID is `<sequence>-<epoch>`. Its `changes` are a list of the rows as the batch left
//! them, each `[family, id, user, state, content]`, and then the first and last ID that it handed
//! out. Entries are stored data, so a new layout needs a new `format`.

use plaudit_keys::{Name, Partition};
use serde::Serialize;
use serde_bytes::Bytes;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    cell::{Cell, Change, Keeping},
    ids::Lease,
    known::Known,
    lists::Move,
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
    packed: Vec<u8>,
    /// The hashes of the unsure keys of each group.
    unsure: [Vec<u128>; 3],
}

/// How a change is treated if Redis has no key for it.
#[derive(Clone, Copy)]
enum IfAbsent {
    Create,
    /// It is parked in place of any earlier one.
    Supersede,
    /// It is parked after the earlier ones.
    Append,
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

struct Builder<'a> {
    known: &'a Known,
    prefix: String,
    version: String,
    /// The commands that need no more than to be run, each after the number of its parts.
    sure: Strings,
    /// The keys that may be absent or have a TTL, with their hashes and their commands.
    unsure: [(Strings, Vec<u128>, Strings); 3],
    fingerprints: Vec<u8>,
    rows: Vec<Row<'a>>,
}

impl Commit {
    pub fn new(partition: Partition, known: &Known, done: &mut Done) -> Result<Self> {
        let sequence = known.head.sequence + done.journaled;
        let mut changes: Vec<_> = done.changes.iter().collect();
        changes.sort_unstable_by_key(|&(cell, _)| (cell.name(), cell));
        done.moves.sort_by(|a, b| (&a.list, &a.member).cmp(&(&b.list, &b.member)));

        let mut builder = Builder {
            known,
            prefix: partition.prefix(),
            version: sequence.to_string(),
            sure: Strings::default(),
            unsure: Default::default(),
            fingerprints: Vec::new(),
            rows: Vec::with_capacity(changes.len()),
        };
        for of_one_key in changes.chunk_by(|a, b| a.0.name() == b.0.name()) {
            builder.add_cells(of_one_key);
        }
        for of_one_list in done.moves.chunk_by(|a, b| a.list == b.list) {
            builder.add_moves(of_one_list);
        }

        let mut packed = to_msgpack(&Summary {
            changed: !changes.is_empty(),
            sequence: (done.journaled > 0).then_some(sequence),
            time: done.now,
            lease: done.lease.minted.map(|_| done.lease),
        })?;
        let Builder { sure, unsure, fingerprints, rows, .. } = builder;
        let mut texts = Strings::default();
        texts.push(&[&to_msgpack(&rows)?, &to_msgpack(&done.lease.minted)?]);
        texts.push(&[&fingerprints]);
        let groups = unsure.iter().flat_map(|(keys, _, commands)| [keys, commands]);
        for list in [&texts, &sure].into_iter().chain(groups) {
            list.write(&mut packed);
        }
        Ok(Self { packed, unsure: unsure.map(|(_, hashes, _)| hashes) })
    }

    pub fn packed(&self) -> &[u8] {
        &self.packed
    }

    /// The hashes of the keys that the script has pinned.
    pub fn pinned(&self, created: &[Vec<usize>; 3]) -> impl Iterator<Item = u128> {
        let groups = self.unsure.iter().zip(created);
        groups
            .flat_map(|(hashes, created)| created.iter().filter_map(|&at| hashes.get(at).copied()))
    }
}

impl<'a> Builder<'a> {
    fn add_cells(&mut self, cells: &[(&'a Cell, &'a Change)]) {
        let (first, change) = cells[0];
        let name = first.name();
        let ((family, id), mut args) = (name.parts(), Strings::default());
        match first {
            Cell::Note(_) => {
                args.push(&[&change.packed]);
            }
            Cell::Mark(..) | Cell::Header(_) => {
                for (cell, Change { packed, .. }) in cells {
                    if let Cell::Mark(_, user) = cell {
                        args.push(&[user.as_str().as_bytes()]).push(&[packed]);
                        self.rows.push((family, id, user.as_str(), Bytes::new(packed), None));
                    } else {
                        args.push(&[]).push(&[COMPLETE]);
                    }
                }
            }
            Cell::State(_) | Cell::Content(_) | Cell::Drift(_) => {
                // `cells.lua` looks for a parked size's state in the first field.
                args.push(&[b"state"]).push(&[&change.packed]);
                args.push(&[b"version"]).push(&[self.version.as_bytes()]);
                let content = cells.get(1).map(|(_, content)| &*content.packed);
                if let Some(content) = content {
                    args.push(&[b"content"]).push(&[content]);
                }
                let content = content.filter(|it| !it.is_empty()).map(Bytes::new);
                self.rows.push((family, id, "", Bytes::new(&change.packed), content));
            }
        }
        match change.keeping {
            Keeping::Pinned => self.change("HSET", name, &args, IfAbsent::Create),
            Keeping::Parkable => self.change("HSET", name, &args, IfAbsent::Supersede),
            Keeping::Until(time) => {
                self.run("SET", name, args.push(&[b"PXAT"]).push_number(time / 1_000 + 1));
            }
        }
    }

    fn add_moves(&mut self, moves: &[Move]) {
        let mut args = Strings::default();
        let by_member = moves.chunk_by(|a, b| a.member == b.member);
        for Move { member, rank, .. } in by_member.filter_map(<[Move]>::last) {
            match *rank {
                Some(rank) => args.push_number(rank),
                None => args.push(&[b"-inf"]),
            };
            args.push(&[member.as_bytes()]);
        }
        self.change("ZADD", &moves[0].list, &args, IfAbsent::Append);
    }

    /// Adds a command on a key that must then stay until it is flushed.
    fn change(&mut self, verb: &str, name: &Name, args: &Strings, if_absent: IfAbsent) {
        self.fingerprints.extend(fingerprint(name).to_le_bytes());
        let hash = xxh3_128(name.as_str().as_bytes());
        if self.known.is_pinned(hash) {
            return self.run(verb, name, args);
        }
        let (mut command, mut packed) = (Strings::default(), Vec::new());
        command.push(&[verb.as_bytes()]).append(args).write(&mut packed);
        let (keys, hashes, commands) = &mut self.unsure[if_absent as usize];
        keys.push(&[self.prefix.as_bytes(), name.as_str().as_bytes()]);
        hashes.push(hash);
        commands.push(&[&packed]);
    }

    fn run(&mut self, verb: &str, name: &Name, args: &Strings) {
        self.sure.push_count(2 + args.len()).push(&[verb.as_bytes()]);
        self.sure.push(&[self.prefix.as_bytes(), name.as_str().as_bytes()]).append(args);
    }
}
