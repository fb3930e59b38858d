//! A batch of writes at work, on what the process knows of its partition.
//!
//! Reading never waits and never fails. A cell that is not known is noted and taken to be empty, so
//! one run finds most of what the batch needs. The writer then fetches that and runs it again.

use std::collections::BTreeSet;

use foldhash::HashMap;
use plaudit_keys::{UserId, schema};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    Miss, Origin, Outcome, Write,
    cell::{Cell, Change, Keeping, UNLOADED},
    ids::Lease,
    known::Known,
    lists::Moves,
};
use crate::{
    Error, Result,
    records::{pack_part, unpack},
};

/// Changing a cell, and logging a move, take Redis about as long as taking in this many bytes.
const CELL_WEIGHT: usize = 256;
const MOVE_WEIGHT: usize = 64;
/// A batch that has guessed this many cells, or fewer, is likely to be right about them all.
const MAX_GUESSES: usize = 6;

/// What a write reads and changes. It sees the earlier writes of its batch, and its own.
pub struct Transaction<'a> {
    pub(super) known: &'a Known,
    pub(super) done: Done,
    pub(super) current: Current,
    origin: &'a Origin,
}

/// The writes that have run.
pub(super) struct Done {
    pub outcomes: Vec<Outcome>,
    /// The cells that they took to be empty.
    pub guesses: BTreeSet<Cell>,
    /// Whether those are too many, or too bold, to be right. Such a run only looks for more.
    pub is_scouting: bool,
    pub changes: HashMap<Cell, Change>,
    pub moves: Moves,
    pub lease: Lease,
    /// The time of the last.
    pub now: i64,
    /// How many changed something that Postgres will have.
    pub journaled: i64,
    weight: usize,
}

/// The write that is running.
#[derive(Default)]
pub(super) struct Current {
    changes: Vec<(Cell, Change)>,
    pub misses: Vec<Miss>,
    fault: Option<Error>,
}

impl<'a> Transaction<'a> {
    /// Runs the writes in order, until they weigh `capacity`.
    pub(super) fn run(
        known: &'a Known,
        writes: impl Iterator<Item = &'a dyn Write>,
        capacity: usize,
    ) -> Done {
        let done = Done {
            outcomes: Vec::new(),
            guesses: BTreeSet::new(),
            changes: HashMap::default(),
            moves: Moves::default(),
            is_scouting: known.head.revision.is_none(),
            lease: known.head.lease,
            now: known.now(),
            journaled: 0,
            weight: 0,
        };
        let mut transaction =
            Self { known, done, current: Current::default(), origin: &Origin::Upkeep };
        for write in writes {
            let outcome = transaction.run_one(write);
            transaction.done.outcomes.push(outcome);
            if transaction.done.weight >= capacity {
                break;
            }
        }
        transaction.done
    }

    fn run_one(&mut self, write: &'a dyn Write) -> Outcome {
        let (lease, moved) = (self.done.lease, self.done.moves.len());
        (self.origin, self.done.now) = (write.origin(), self.done.now + 1);
        if self.is_blocked() {
            return Outcome::Failed(Error::Blocked);
        }
        let succeeded = write.run(self);

        let Self { done, current: Current { changes, misses, fault }, .. } = self;
        let outcome = match fault.take() {
            Some(error) => Outcome::Failed(error),
            None if misses.is_empty() => Outcome::Settled,
            None => Outcome::Missing(std::mem::take(misses)),
        };
        if succeeded && matches!(outcome, Outcome::Settled) {
            done.journaled += i64::from(changes.iter().any(|it| !matches!(it.0, Cell::Note(_))));
            done.weight += changes.iter().map(|it| CELL_WEIGHT + it.1.packed.len()).sum::<usize>();
            done.weight += MOVE_WEIGHT * (done.moves.len() - moved);
            done.changes.extend(changes.drain(..));
        } else {
            done.lease = lease;
            done.moves.truncate(moved);
            self.current = Current::default();
        }
        outcome
    }

    fn is_blocked(&mut self) -> bool {
        self.user().filter(|_| self.known.head.blocks_until > self.now()).is_some_and(|user| {
            self.read::<IgnoredAny>(Cell::Note(schema::BLOCKED.name(user))).is_some()
        })
    }

    /// Microseconds since 1970, by Redis's clock. Each write gets a later time than the one before.
    pub fn now(&self) -> i64 {
        self.done.now
    }

    pub(super) fn user(&self) -> Option<&'a UserId> {
        match self.origin {
            Origin::User(user) | Origin::Import(user) => Some(user),
            Origin::Upkeep => None,
        }
    }

    pub(super) fn is_import(&self) -> bool {
        matches!(self.origin, Origin::Import(_))
    }

    /// What a cell holds, if that is known.
    pub(super) fn look_up(&self, cell: &Cell) -> Option<&[u8]> {
        let own = self.current.changes.iter().rfind(|it| it.0 == *cell).map(|it| &it.1);
        let changed = own.or_else(|| self.done.changes.get(cell));
        changed.map(|change| &*change.packed).or_else(|| self.known.get(cell))
    }

    pub(super) fn read<T: DeserializeOwned>(&mut self, cell: Cell) -> Option<T> {
        match self.look_up(&cell) {
            None => self.guess(cell),
            Some(UNLOADED) => self.current.misses.push(Miss::Cell(cell)),
            Some(packed) => return self.or_fault(unpack(Some(&packed))),
        }
        None
    }

    pub(super) fn guess(&mut self, cell: Cell) {
        let Done { guesses, is_scouting, .. } = &mut self.done;
        *is_scouting |= guesses.len() >= MAX_GUESSES || !cell.is_mostly_empty();
        guesses.insert(cell);
    }

    pub(super) fn is_scouting(&self) -> bool {
        self.done.is_scouting
    }

    /// Sets a cell, or empties it with `None`.
    pub(super) fn set(&mut self, cell: Cell, value: Option<&impl Serialize>, keeping: Keeping) {
        if self.is_scouting() {
            return;
        }
        let packed = self.or_fault(pack_part(value).map(Some)).unwrap_or_default();
        self.current.changes.push((cell, Change { packed, keeping }));
    }

    /// An error fails the current write, whatever that goes on to return.
    fn or_fault<T>(&mut self, result: Result<Option<T>>) -> Option<T> {
        result.unwrap_or_else(|error| {
            self.current.fault = Some(error);
            None
        })
    }
}
