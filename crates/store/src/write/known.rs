//! What a process knows of one partition, as of one revision.

use std::time::{Duration, Instant, UNIX_EPOCH};

use foldhash::{HashMap, HashSet};
use plaudit_keys::Name;
use quick_cache::{Weighter, unsync::Cache};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::{
    cell::{Cell, Change, Keeping, UNLOADED},
    ids::Lease,
    transaction::Done,
};

/// About how many bytes of states a process keeps, for all partitions of one kind.
pub(super) const STATE_BYTES: u64 = 6 << 20;
/// Past this many, the keys that are known to be pinned are learnt afresh.
const MAX_PINS: usize = 100_000;
/// For this long, the process's own clock runs close enough to Redis's to stand in for it.
const CLOCK_LIFETIME: Duration = Duration::from_secs(1);

/// The fields of the partition's head that writes depend on. See `head.lua`.
#[derive(Default, Deserialize)]
pub(super) struct Head {
    pub epoch: i64,
    /// `None` if it is not to be trusted.
    pub revision: Option<i64>,
    pub sequence: i64,
    cut: i64,
    /// After this time no user is blocked, so writes need not ask.
    pub blocks_until: i64,
    pub lease: Lease,
}

pub(super) struct Known {
    pub head: Head,
    /// What has been fetched for the batch at hand.
    fetched: HashMap<Cell, Vec<u8>>,
    /// The states of the records that earlier batches used most.
    states: Cache<Name, Box<[u8]>, ByLength>,
    /// Hashes of keys that are pinned beyond the head's cut. Other writers don't change that.
    pinned: HashSet<u128>,
    /// Whether another process has written since this one's last batch.
    is_shared: bool,
    /// Redis's time at an instant, and the last time that a write was given.
    clock: (i64, Instant),
    latest: i64,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<Name, Box<[u8]>> for ByLength {
    fn weight(&self, name: &Name, state: &Box<[u8]>) -> u64 {
        (96 + name.as_str().len() + state.len()) as u64
    }
}

impl Known {
    pub fn new(state_bytes: u64) -> Self {
        let time = UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            head: Head::default(),
            fetched: HashMap::default(),
            states: Cache::with_weighter(1_000, state_bytes, ByLength),
            pinned: HashSet::default(),
            is_shared: false,
            clock: (micros(time), Instant::now()),
            latest: 0,
        }
    }

    pub fn get(&self, cell: &Cell) -> Option<&[u8]> {
        let kept = || match cell {
            Cell::State(name) => self.states.get(name).map(|state| &**state),
            _ => None,
        };
        kept().or_else(|| self.fetched.get(cell).map(|packed| &**packed))
    }

    pub fn is_pinned(&self, key: u128) -> bool {
        self.pinned.contains(&key)
    }

    /// Redis's time, or just before.
    pub fn now(&self) -> i64 {
        self.latest.max(self.clock.0 + micros(self.clock.1.elapsed()))
    }

    pub fn begin_batch(&mut self) {
        self.is_shared = false;
        if self.clock.1.elapsed() > CLOCK_LIFETIME {
            self.forget();
        }
    }

    /// Makes sure that nothing is committed before the head has been read again.
    pub fn forget(&mut self) {
        self.head.revision = None;
        self.fetched.clear();
        if !self.states.is_empty() {
            self.states.clear();
        }
    }

    pub fn set_clock(&mut self, time: i64) {
        self.clock = (time, Instant::now());
    }

    /// Starts over from another process's revision.
    pub fn move_to(&mut self, head: Head) {
        self.forget();
        if (head.epoch, head.cut) != (self.head.epoch, self.head.cut) {
            self.pinned.clear();
        }
        (self.head, self.is_shared, self.latest) = (head, true, 0);
    }

    pub fn learn(&mut self, cells: impl IntoIterator<Item = Cell>, found: Vec<ByteBuf>) {
        self.fetched.extend(cells.into_iter().zip(found.into_iter().map(ByteBuf::into_vec)));
    }

    /// Moves on to the revision that this process has just committed.
    pub fn advance(&mut self, done: Done, revision: i64, pinned: Vec<u128>) {
        (self.head.revision, self.head.lease, self.latest) = (Some(revision), done.lease, done.now);
        self.head.lease.minted = None;
        self.head.sequence += done.journaled;
        if self.pinned.len() > MAX_PINS {
            self.pinned.clear();
        }
        self.pinned.extend(pinned);

        // While others write too, a state would be out of date before it was needed again.
        let fetched = self.fetched.drain().filter(|(_, packed)| packed != UNLOADED);
        let fetched = fetched.map(|(cell, packed)| (cell, Some(packed)));
        // A parked record must be fetched, which claims it, before it is changed again.
        let changed = done.changes.into_iter().map(|(cell, Change { packed, keeping })| {
            (cell, (keeping == Keeping::Pinned).then_some(packed))
        });
        for (cell, packed) in fetched.chain(changed).filter(|_| !self.is_shared) {
            match (cell, packed) {
                (Cell::State(name), Some(packed)) => self.states.insert(name, packed[..].into()),
                (Cell::State(name), None) => drop(self.states.remove(&name)),
                _ => {}
            }
        }
    }
}

fn micros(time: Duration) -> i64 {
    time.as_micros().try_into().unwrap_or(i64::MAX)
}
