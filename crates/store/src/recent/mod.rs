//! Follows which keys have changed lately, so that a process knows which of its pages are current.
//!
//! Every reader of a partition shares one small round trip, whichever page it wants. That trip
//! starts after the reader arrived, so it has heard of every write that was acknowledged before.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use foldhash::HashMap;
use parking_lot::RwLock;
use plaudit_keys::{Name, Partition};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Result, Store,
    batcher::{Batcher, Limits},
    partition::Stamp,
    script::{Effect, Script, pack},
};

/// A process remembers between this many changed keys and twice as many.
const REMEMBERED: usize = 50_000;

static RECENT: Script<Update> = Script::new(Effect::Upkeep, include_str!("recent.lua")).unbatched();

#[derive(Deserialize)]
struct Update {
    stamp: Stamp,
    #[serde(default)]
    changes: Option<Vec<(i64, ByteBuf)>>,
}

pub(crate) struct Recent {
    updates: Batcher<Partition, (), ()>,
    partitions: HashMap<Partition, RwLock<Heard>>,
}

/// What a process has heard of one partition. It is sent as the question for more.
#[derive(Default, Serialize)]
struct Heard {
    epoch: i64,
    sequence: i64,
    /// Two stretches that together end at `sequence`, the later one first.
    #[serde(skip)]
    stretches: [Stretch; 2],
}

/// The position of each key's last change after `start`. Two keys with one hash only make a page
/// look changed.
#[derive(Default)]
struct Stretch {
    start: i64,
    changed: HashMap<u64, i64>,
}

/// The keys of one partition that something was made from.
pub(crate) struct Footprint {
    pub partition: Partition,
    epoch: i64,
    /// None of them has changed from when it was read up to this position.
    unchanged_at: AtomicI64,
    keys: Vec<u64>,
}

/// What stands for a key in the stream of recent changes, as eight bytes, the least first.
pub(crate) fn fingerprint(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

impl Footprint {
    /// Keys that were all read at or after `stamp`.
    pub fn new(partition: Partition, stamp: Stamp, keys: impl Iterator<Item = Name>) -> Self {
        let keys = keys.map(|key| fingerprint(key.as_str())).collect();
        Self { partition, epoch: stamp.epoch, unchanged_at: stamp.sequence.into(), keys }
    }
}

impl Recent {
    pub fn new(partitions: impl Iterator<Item = Partition>) -> Self {
        let partitions = partitions.map(|partition| (partition, RwLock::default())).collect();
        Self { updates: Batcher::new("check for changes", Limits::serial(usize::MAX)), partitions }
    }
}

impl Heard {
    fn apply(&mut self, Update { stamp, changes }: Update, capacity: usize) {
        let empty = |start| Stretch { start, changed: HashMap::default() };
        if changes.is_none() {
            self.stretches = [empty(stamp.sequence), empty(stamp.sequence)];
        } else if self.stretches[0].changed.len() >= capacity {
            self.stretches[1] = std::mem::replace(&mut self.stretches[0], empty(self.sequence));
        }
        for (sequence, keys) in changes.into_iter().flatten() {
            let keys = keys.as_chunks().0.iter().map(|&key| u64::from_le_bytes(key));
            self.stretches[0].changed.extend(keys.map(|key| (key, sequence)));
        }
        (self.epoch, self.sequence) = (stamp.epoch, stamp.sequence);
    }

    fn vouches_for(&self, footprint: &Footprint) -> bool {
        let since = footprint.unchanged_at.load(Relaxed);
        if footprint.epoch != self.epoch || since >= self.sequence {
            return footprint.epoch == self.epoch;
        }
        let has_changed = |key| {
            let last = self.stretches.iter().find_map(|stretch| stretch.changed.get(key));
            last.is_some_and(|&last| last > since)
        };
        let unchanged = since >= self.stretches[1].start && !footprint.keys.iter().any(has_changed);
        if unchanged {
            footprint.unchanged_at.fetch_max(self.sequence, Relaxed);
        }
        unchanged
    }
}

impl Store {
    /// Whether the keys were still as they had been read at some moment after this call began.
    pub(crate) async fn is_unchanged(&self, footprint: &Footprint) -> Result<bool> {
        self.recent.updates.submit(&footprint.partition, (), self, update).await?;
        Ok(self.recent.partitions[&footprint.partition].read().vouches_for(footprint))
    }
}

async fn update(store: Store, partition: Partition, readers: Vec<()>) -> Result<Vec<()>> {
    let heard = &store.recent.partitions[&partition];
    let question = pack(&*heard.read())?;
    let update = store.run(&RECENT, partition, question).await?;
    heard.write().apply(update, REMEMBERED / store.recent.partitions.len());
    Ok(readers)
}

#[cfg(test)]
mod tests {
    use plaudit_keys::{ArticleId, schema};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// Each write changes one of 20 keys. An update hears of it, or only that time has passed.
        #[test]
        fn a_key_that_changed_is_never_vouched_for(
            writes in prop::collection::vec((0..20_u8, prop::bool::weighted(0.95)), 1..40),
            read_at in 0..40_usize,
            capacity in 1..50_usize,
        ) {
            let stamp = |at: usize| Stamp { epoch: 0, sequence: at.try_into().unwrap(), released: 0 };
            let name = |key: u8| schema::ARTICLE.name(&ArticleId::of(key.into()));
            let footprint = Footprint::new(Partition::Articles, stamp(read_at), [name(7)].into_iter());
            let mut heard = Heard::default();
            for (&(key, is_heard), at) in writes.iter().zip(1..) {
                let changes = vec![(stamp(at).sequence, fingerprint(name(key).as_str()).to_le_bytes().to_vec().into())];
                heard.apply(Update { stamp: stamp(at), changes: is_heard.then_some(changes) }, capacity);
                let since = &writes[read_at.min(at)..at];
                let vouched = heard.vouches_for(&footprint);
                prop_assert!(!vouched || since.iter().all(|&(key, _)| key != 7));
                prop_assert!(vouched || since.iter().any(|&(key, is_heard)| key == 7 || !is_heard));
            }
        }
    }
}
