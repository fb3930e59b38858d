//! Streams of a value that changes.
//!
//! All watchers of one thing in a process share one source, which reads it a few times a second.
//! Reading sees writes made through any replica, needs no subscription that a failover could drop,
//! and adds nothing to a write.

use std::{future::ready, hash::Hash, sync::Arc, time::Duration};

use foldhash::HashMap;
use futures_util::{StreamExt, stream::BoxStream};
use parking_lot::Mutex;
use plaudit_api::{Encoded, v1::ErrorReason};
use tokio::sync::{Semaphore, watch};
use tokio_stream::wrappers::WatchStream;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::Error;

const INTERVAL: Duration = Duration::from_millis(250);
/// A source that can't read within this time ends its streams, since they may trail by 2 s at most.
const MAX_LAG: Duration = Duration::from_millis(1_700);

/// Watching needs no token, so these bound what strangers can make a process hold and read.
const MAX_SOURCES: usize = 2_000;
const MAX_STREAMS: usize = 20_000;

/// What a `Watch` call returns.
pub type Updates<M> = BoxStream<'static, Result<Encoded<M>, Status>>;

/// `None` until the first read.
type Latest<M> = Option<Result<Encoded<M>, Error>>;

/// The sources of one kind of stream, by what they watch.
pub struct Watches<K, M> {
    sources: Arc<Mutex<HashMap<K, watch::Sender<Latest<M>>>>>,
    room: Arc<Semaphore>,
    stopping: CancellationToken,
}

impl<K, M> Watches<K, M>
where
    K: Clone + Eq + Hash + Send + 'static,
    M: Clone + PartialEq + Send + Sync + 'static,
{
    /// Its streams end, with no error, once `stopping` is cancelled.
    pub fn new(stopping: CancellationToken) -> Self {
        Self { sources: Arc::default(), room: Arc::new(Semaphore::new(MAX_STREAMS)), stopping }
    }

    /// Streams what `read` returns: now, then whenever it changes. A stream holds only the latest
    /// value, and ends with the first error.
    pub async fn watch<Read>(
        &self,
        key: K,
        read: impl Fn(K) -> Read + Send + 'static,
    ) -> Result<Updates<M>, Error>
    where
        Read: Future<Output = Result<Encoded<M>, Error>> + Send + 'static,
    {
        let place = self.room.clone().try_acquire_owned().map_err(|_| Error::overloaded())?;
        let mut latest = self.subscribe(key, read)?;
        if let Ok(Some(Err(error))) = latest.wait_for(Option::is_some).await.as_deref() {
            return Err(error.clone());
        }
        let updates = WatchStream::new(latest).filter_map(move |latest| {
            let _lives_as_long_as_the_stream = &place;
            ready(latest.map(|latest| latest.map_err(Status::from)))
        });
        Ok(updates.take_until(self.stopping.clone().cancelled_owned()).boxed())
    }

    fn subscribe<Read>(
        &self,
        key: K,
        read: impl Fn(K) -> Read + Send + 'static,
    ) -> Result<watch::Receiver<Latest<M>>, Error>
    where
        Read: Future<Output = Result<Encoded<M>, Error>> + Send + 'static,
    {
        let mut sources = self.sources.lock();
        if let Some(source) = sources.get(&key) {
            return Ok(source.subscribe());
        }
        if sources.len() >= MAX_SOURCES {
            return Err(Error::overloaded());
        }
        let (source, latest) = watch::channel(None);
        sources.insert(key.clone(), source.clone());
        let (sources, watched) = (self.sources.clone(), key.clone());
        let retire = move |is_done: &dyn Fn() -> bool| {
            // Under this lock nobody can subscribe between the check and the removal.
            let mut sources = sources.lock();
            is_done() && sources.remove(&key).is_some()
        };
        tokio::spawn(feed(source, move || read(watched.clone()), retire));
        Ok(latest)
    }
}

/// Feeds a source until it fails or has no watchers. `retire` removes it if its argument says so.
async fn feed<M: PartialEq, Read: Future<Output = Result<Encoded<M>, Error>>>(
    source: watch::Sender<Latest<M>>,
    read: impl Fn() -> Read,
    retire: impl Fn(&dyn Fn() -> bool) -> bool,
) {
    while !retire(&|| source.is_closed()) {
        let value = tokio::time::timeout(MAX_LAG, read()).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorReason::StoreUnavailable, "storage is too slow to follow"))
        });
        let Ok(encoded) = &value else {
            retire(&|| true);
            source.send_replace(Some(value));
            return;
        };
        if !matches!(&*source.borrow(), Some(Ok(latest)) if latest == encoded) {
            source.send_replace(Some(value));
        }
        tokio::time::sleep(INTERVAL).await;
    }
}
