//! Serves pages. The process keeps the last of each, so one that is unchanged costs a share of a
//! small round trip and no decoding. Readers of one that has changed share a fetch.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant, UNIX_EPOCH},
};

use futures_util::future::{try_join, try_join_all};
use plaudit_keys::UserId;
use quick_cache::{Weighter, sync::Cache};

use super::{Page, Paging, View, page::Encode, viewers::Viewers};
use crate::{
    Error, List, Result, Store,
    batcher::{Batcher, Limits},
};

/// About how many bytes of pages are kept for one kind of list.
const CAPACITY: u64 = 24 << 20;
const TYPICAL_PAGES: usize = 1_000;
/// A page that has changed this soon after it was read has most likely changed again by the next
/// time, so it is fetched without asking.
const RESTLESS: Duration = Duration::from_millis(10);

/// The pages of one kind of list.
pub struct Pages<L: List>(Arc<Shared<L>>);

struct Shared<L: List> {
    store: Store,
    encode: Encode<L::Member>,
    latest: Cache<Paging<L>, (Arc<Kept<L>>, u64), AsStored>,
    fetches: Batcher<Paging<L>, (), Arc<Page<L>>>,
    viewers: Viewers<L>,
}

struct Kept<L: List> {
    page: Arc<Page<L>>,
    read: Instant,
    /// When it is read and encoded afresh, which renews the TTL of its keys.
    expiry: Instant,
    restless: AtomicBool,
}

/// Goes by the weight that is stored beside a page, since a page grows as its marks are learnt.
#[derive(Clone)]
struct AsStored;

impl<K, V> Weighter<K, (V, u64)> for AsStored {
    fn weight(&self, _: &K, (_, weight): &(V, u64)) -> u64 {
        *weight
    }
}

impl<L: List> Pages<L> {
    /// Starts with no page kept. What `encode` gives a record may depend on the date in UTC.
    pub fn new(store: Store, encode: Encode<L::Member>) -> Self {
        Self(Arc::new(Shared {
            latest: Cache::with_weighter(TYPICAL_PAGES, CAPACITY, AsStored),
            fetches: Batcher::new("fetch a page", Limits::serial(usize::MAX)),
            viewers: Viewers::new(store.clone()),
            store,
            encode,
        }))
    }

    /// Reads a page that reflects every write acknowledged before this call.
    pub async fn read(&self, paging: &Paging<L>, viewer: Option<&UserId>) -> Result<View<L>> {
        let Self(shared) = self;
        if let Some(kept) = shared.kept(paging).filter(|kept| !kept.restless.load(Relaxed)) {
            let view = shared.view(paging, kept.page.clone(), viewer);
            if let (true, view) = try_join(shared.is_unchanged(&kept.page), view).await? {
                return Ok(view);
            }
        }
        let page = shared.fetches.submit(paging, (), shared, Shared::fetch).await?;
        shared.view(paging, page, viewer).await
    }
}

impl<L: List> Clone for Pages<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L: List> Shared<L> {
    fn kept(&self, paging: &Paging<L>) -> Option<Arc<Kept<L>>> {
        self.latest.get(paging).map(|(kept, _)| kept).filter(|kept| Instant::now() < kept.expiry)
    }

    fn keep(&self, paging: Paging<L>, kept: Arc<Kept<L>>) {
        let items = kept.page.items.iter().map(|item| {
            let marks = item.kept_marks().into_iter().flatten();
            192 + item.encoded.len()
                + marks.map(|(user, _)| 96 + user.as_str().len()).sum::<usize>()
        });
        let weight = 1_024 + items.sum::<usize>() as u64;
        self.latest.insert(paging, (kept, weight));
    }

    async fn is_unchanged(&self, page: &Page<L>) -> Result<bool> {
        if let [only] = &page.footprints[..] {
            return self.store.is_unchanged(only).await;
        }
        let parts = page.footprints.iter().map(|part| self.store.is_unchanged(part));
        Ok(!try_join_all(parts).await?.contains(&false))
    }

    async fn view(
        &self,
        paging: &Paging<L>,
        page: Arc<Page<L>>,
        viewer: Option<&UserId>,
    ) -> Result<View<L>> {
        let Some(viewer) = viewer else { return Ok(View { page, marks: Vec::new() }) };
        let (view, has_grown) = self.viewers.view(page, viewer).await?;
        if has_grown && let Some(kept) = self.kept(paging) {
            self.keep(paging.clone(), kept);
        }
        Ok(view)
    }

    async fn fetch(
        self: Arc<Self>,
        paging: Paging<L>,
        readers: Vec<()>,
    ) -> Result<Vec<Arc<Page<L>>>> {
        let (previous, read) = (self.kept(&paging), Instant::now());
        let lifetime = || until_midnight().min(self.store.cache_ttl / 4);
        let expiry =
            previous.as_ref().map_or_else(|| read + lifetime(), |previous| previous.expiry);
        let known = previous.as_ref().map(|kept| &*kept.page);
        let Some(page) = self.store.read_page(&paging, known, self.encode).await?.map(Arc::new)
        else {
            let kept =
                previous.ok_or_else(|| Error::bug("a page that was never read is current"))?;
            kept.restless.store(false, Relaxed);
            return Ok(vec![kept.page.clone(); readers.len()]);
        };
        let restless = previous.as_ref().is_some_and(|previous| {
            let mut pairs = page.items.iter().zip(&previous.page.items);
            read - previous.read < RESTLESS
                && page.footprints.len() == 1
                && !pairs.all(|(new, old)| Arc::ptr_eq(new, old))
        });
        let kept = Kept { page: page.clone(), read, expiry, restless: restless.into() };
        self.keep(paging, Arc::new(kept));
        Ok(vec![page; readers.len()])
    }
}

fn until_midnight() -> Duration {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    Duration::from_secs((now.as_secs() / 86_400 + 1) * 86_400).saturating_sub(now)
}
