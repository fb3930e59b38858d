//! Turns concurrent calls into batches, with no timer: a batch is whatever queued up while the one
//! before it was out.

use std::{
    collections::VecDeque,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tracing::Instrument;

use crate::{Error, Result};

/// Calls past this many in one lane are shed at once.
const MAX_WAITING: usize = 4_096;
/// A call that has waited this long is shed, not started.
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(5);

/// How one [`Batcher`] cuts its batches.
pub(crate) struct Limits<I> {
    /// How many batches of one lane may be out at once.
    pub in_flight: usize,
    /// The most that a batch weighs, unless it is a single heavier item.
    pub capacity: usize,
    pub weigh: fn(&I) -> usize,
}

impl<I> Limits<I> {
    /// One batch of up to `items` at a time.
    pub fn serial(items: usize) -> Self {
        Self { in_flight: 1, capacity: items, weigh: |_| 1 }
    }
}

/// Queues of calls, one lane for each key.
///
/// A batch starts after each of its calls arrived, so calls that share a read all get a fresh one.
pub(crate) struct Batcher<K, I, O>(Arc<Shared<K, I, O>>);

struct Shared<K, I, O> {
    name: &'static str,
    limits: Limits<I>,
    lanes: Mutex<HashMap<K, Lane<I, O>>>,
}

struct Lane<I, O> {
    drivers: usize,
    waiting: VecDeque<Call<I, O>>,
}

struct Call<I, O> {
    item: I,
    arrived: Instant,
    reply: Reply<O>,
}

type Reply<O> = oneshot::Sender<Result<O>>;

impl<K, I, O> Batcher<K, I, O>
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
    I: Send + 'static,
    O: Send + 'static,
{
    /// `name` is what a trace calls the wait for a batch.
    pub fn new(name: &'static str, limits: Limits<I>) -> Self {
        Self(Arc::new(Shared { name, limits, lanes: Mutex::default() }))
    }

    /// Queues `item` and returns its output. `run` maps a batch to its outputs, in order, and must
    /// do the same for every caller with this key. It runs in its own task, so a caller that gives
    /// up takes nobody else with it.
    pub async fn submit<C, Run>(
        &self,
        key: &K,
        item: I,
        context: &C,
        run: fn(C, K, Vec<I>) -> Run,
    ) -> Result<O>
    where
        C: Clone + Send + Sync + 'static,
        Run: Future<Output = Result<Vec<O>>> + Send + 'static,
    {
        let (reply, output) = oneshot::channel();
        if self.0.enqueue(key, Call { item, arrived: Instant::now(), reply })? {
            let (shared, key, context) = (self.0.clone(), key.clone(), context.clone());
            tokio::spawn(async move {
                // Lets the calls that are already runnable join the first batch.
                tokio::task::yield_now().await;
                while let Some((items, replies)) = shared.next_batch(&key) {
                    let batch = AssertUnwindSafe(run(context.clone(), key.clone(), items));
                    let outputs = batch.catch_unwind().await;
                    answer(
                        replies,
                        outputs.unwrap_or_else(|_| Err(Error::bug("a batch panicked"))),
                    );
                }
            });
        }
        let output = output.instrument(tracing::info_span!("batch", otel.name = self.0.name));
        output.await.unwrap_or_else(|_| Err(Error::bug("a batch left a call unanswered")))
    }
}

impl<K: Clone + Eq + Hash, I, O> Shared<K, I, O> {
    /// Returns whether the lane needs another driver.
    fn enqueue(&self, key: &K, call: Call<I, O>) -> Result<bool> {
        let mut lanes = self.lanes.lock();
        let Some(lane) = lanes.get_mut(key) else {
            lanes.insert(key.clone(), Lane { drivers: 1, waiting: [call].into() });
            return Ok(true);
        };
        if lane.waiting.len() >= MAX_WAITING {
            return Err(Error::Overloaded);
        }
        lane.waiting.push_back(call);
        let needs_driver = lane.drivers < self.limits.in_flight;
        lane.drivers += usize::from(needs_driver);
        Ok(needs_driver)
    }

    /// Takes the next batch, or retires the calling driver if there is none.
    fn next_batch(&self, key: &K) -> Option<(Vec<I>, Vec<Reply<O>>)> {
        let mut lanes = self.lanes.lock();
        let lane = lanes.get_mut(key)?;
        let (mut items, mut replies, mut weight) = (Vec::new(), Vec::new(), 0);
        let now = Instant::now();
        while let Some(call) = lane.waiting.pop_front() {
            if call.reply.is_closed() || now - call.arrived > MAX_WAIT {
                call.reply.send(Err(Error::Overloaded)).ok();
                continue;
            }
            weight += (self.limits.weigh)(&call.item);
            if weight > self.limits.capacity && !items.is_empty() {
                lane.waiting.push_front(call);
                break;
            }
            items.push(call.item);
            replies.push(call.reply);
        }
        if items.is_empty() {
            lane.drivers -= 1;
            if lane.drivers == 0 {
                lanes.remove(key);
            }
            return None;
        }
        Some((items, replies))
    }
}

fn answer<O>(replies: Vec<Reply<O>>, outputs: Result<Vec<O>>) {
    match outputs {
        Ok(outputs) => {
            for (reply, output) in replies.into_iter().zip(outputs) {
                reply.send(Ok(output)).ok();
            }
        }
        Err(error) => {
            for reply in replies {
                reply.send(Err(error.clone())).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    /// Answers each item with itself and the length of its batch.
    async fn echo((): (), (): (), items: Vec<usize>) -> Result<Vec<(usize, usize)>> {
        assert!(!items.contains(&usize::MAX));
        Ok(items.iter().map(|&item| (item, items.len())).collect())
    }

    #[tokio::test]
    async fn waiting_calls_share_batches_up_to_the_capacity() {
        let batcher = Batcher::new("echo", Limits::serial(4));
        let outputs = join_all((0..6).map(|item| batcher.submit(&(), item, &(), echo))).await;
        let outputs: Vec<_> = outputs.into_iter().map(Result::unwrap).collect();
        assert_eq!(outputs, [(0, 4), (1, 4), (2, 4), (3, 4), (4, 2), (5, 2)]);
    }

    #[tokio::test]
    async fn a_full_lane_sheds_calls() {
        let batcher = Batcher::new("echo", Limits::serial(4));
        let calls = (0..MAX_WAITING + 7).map(|item| batcher.submit(&(), item, &(), echo));
        let outputs = tokio::task::unconstrained(join_all(calls)).await;
        assert_eq!(outputs.iter().filter(|out| matches!(out, Err(Error::Overloaded))).count(), 7);
    }

    #[tokio::test]
    async fn a_lane_outlives_a_panic() {
        let batcher = Batcher::new("echo", Limits::serial(1));
        assert!(batcher.submit(&(), usize::MAX, &(), echo).await.is_err());
        assert_eq!(batcher.submit(&(), 1, &(), echo).await.unwrap(), (1, 1));
    }
}
