//! Takes each partition's waiting writes through Redis, one batch at a time.
//!
//! A batch is run on what the process knows, and committed only if the partition is still at the
//! revision that it was run on. So it takes one round trip if it needs nothing but well-used records
//! and empty cells, and two otherwise. Processes that get in each other's way take turns.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use parking_lot::Mutex;
use plaudit_keys::Partition;

use super::{
    Origin, Outcome, Transaction, Write,
    commit::Commit,
    exchange::{Answer, Exchange},
    known::{Known, STATE_BYTES},
};
use crate::{
    Error, Result, Store,
    batcher::{Batcher, Limits, MAX_WAIT},
};

/// The most writes in a batch. Users' writes go in smaller ones, so that the replies to one batch
/// are sent while Redis works on the next.
const MAX_IMPORTS: usize = 256;
const MAX_WRITES: usize = 64;
/// A batch ends early at this weight, which is a few milliseconds of Redis.
const CAPACITY: usize = 768 << 10;
/// How long a process waits between asking for its turn, unless it is next.
const TURN_POLL: Duration = Duration::from_millis(1);

pub(crate) struct Writers {
    batches: Batcher<Partition, Arc<dyn Write>, Outcome>,
    /// What is known of each partition that has no batch out. It is lost with a batch that fails.
    idle: Mutex<HashMap<Partition, Known>>,
    /// Tells this process from others in a queue for turns.
    name: String,
}

impl Default for Writers {
    fn default() -> Self {
        let weigh = |write: &Arc<dyn Write>| match write.origin() {
            Origin::Import(_) => 1,
            Origin::User(_) | Origin::Upkeep => MAX_IMPORTS / MAX_WRITES,
        };
        Self {
            batches: Batcher::new("write", Limits { in_flight: 1, capacity: MAX_IMPORTS, weigh }),
            idle: Mutex::default(),
            name: format!("{:x}", rand::random::<u64>()),
        }
    }
}

impl Writers {
    pub(super) async fn submit(
        &self,
        store: &Store,
        partition: Partition,
        write: Arc<dyn Write>,
    ) -> Result<Outcome> {
        self.batches.submit(&partition, write, store, write_all).await
    }
}

async fn write_all(
    store: Store,
    partition: Partition,
    writes: Vec<Arc<dyn Write>>,
) -> Result<Vec<Outcome>> {
    let known = store.writers.idle.lock().remove(&partition);
    let mut known = known.unwrap_or_else(|| match partition {
        Partition::Articles => Known::new(STATE_BYTES),
        Partition::Games(_) => Known::new(STATE_BYTES / u64::from(store.game_partitions().0.get())),
    });
    let mut outcomes = Vec::with_capacity(writes.len());
    while outcomes.len() < writes.len() {
        match write_some(&store, partition, &mut known, &writes[outcomes.len()..]).await {
            Ok(more) => outcomes.extend(more),
            Err(error) => {
                outcomes.resize(writes.len(), Outcome::Failed(error));
                return Ok(outcomes);
            }
        }
    }
    store.writers.idle.lock().insert(partition, known);
    Ok(outcomes)
}

/// Commits as many of the writes as one script may take, and at least one.
async fn write_some(
    store: &Store,
    partition: Partition,
    known: &mut Known,
    mut writes: &[Arc<dyn Write>],
) -> Result<Vec<Outcome>> {
    let deadline = Instant::now() + MAX_WAIT;
    known.begin_batch();
    while Instant::now() < deadline {
        let mut done = Transaction::run(known, writes.iter().map(|write| &**write), CAPACITY);
        writes = &writes[..done.outcomes.len()];
        let commit =
            (!done.is_scouting).then(|| Commit::new(partition, known, &mut done)).transpose()?;
        let exchange =
            Exchange::new(partition, &store.writers.name, known, &done.guesses, commit.as_ref())?;

        let mut answer = exchange.send(store, known).await?;
        while let (Answer::Waiting(ahead), None) = (&answer, &commit)
            && Instant::now() < deadline
        {
            if *ahead > 1 {
                tokio::time::sleep(TURN_POLL).await;
            }
            answer = exchange.send(store, known).await?;
        }
        match (answer, commit) {
            (Answer::Committed(revision), Some(commit)) => {
                let outcomes = std::mem::take(&mut done.outcomes);
                known.advance(done, revision, commit.pinned);
                return Ok(outcomes);
            }
            (Answer::Fetched { head, found }, _) => {
                if let Some(head) = head {
                    known.move_to(head);
                }
                known.learn(done.guesses, found);
            }
            _ => known.forget(),
        }
    }
    Err(Error::Overloaded)
}
