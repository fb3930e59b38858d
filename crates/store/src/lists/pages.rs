//! Serves pages: readers of one page share a fetch, and the process keeps the last one, so that an
//! unchanged page costs one small round trip and no decoding.

use std::sync::Arc;

use futures_util::future::try_join;
use moka::sync::Cache;
use plaudit_keys::UserId;

use super::{Page, Paging};
use crate::{
    Error, List, Record, Result, Store,
    batcher::{Batcher, Limits},
    marks::Marks,
};

/// About how many bytes of pages are kept for one kind of list.
const CAPACITY: u64 = 24 << 20;
const MAX_READERS: usize = 128;

/// The pages of one kind of list.
pub struct Pages<L: List>(Arc<Shared<L>>);

struct Shared<L: List> {
    store: Store,
    latest: Cache<Paging<L>, Arc<Page<L>>, foldhash::fast::RandomState>,
    readers: Batcher<Paging<L>, Option<UserId>, View<L>>,
}

/// A page as one reader sees it.
pub struct View<L: List> {
    /// What all readers share.
    pub page: Arc<Page<L>>,
    /// The reader's marks, each with its item's index, in order.
    pub marks: Vec<(usize, <L::Member as Record>::Mark)>,
}

impl<L: List> Pages<L> {
    /// Starts with no page kept.
    pub fn new(store: Store) -> Self {
        // An item is held decoded, encoded alone and encoded in its page.
        let weigh = |_: &_, page: &Arc<Page<L>>| {
            let bytes = 1_024 + page.items.iter().map(|item| 512 + 3 * item.bytes).sum::<usize>();
            bytes.try_into().unwrap_or(u32::MAX)
        };
        let latest = Cache::builder().max_capacity(CAPACITY).weigher(weigh);
        let latest = latest.build_with_hasher(foldhash::fast::RandomState::default());
        Self(Arc::new(Shared { store, latest, readers: Batcher::new(Limits::serial(MAX_READERS)) }))
    }

    /// Reads a page that reflects every write acknowledged before this call.
    pub async fn read(&self, paging: &Paging<L>, viewer: Option<&UserId>) -> Result<View<L>> {
        self.0.readers.submit(paging, viewer.cloned(), &self.0, Shared::serve).await
    }
}

impl<L: List> Clone for Pages<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L: List> Shared<L> {
    async fn serve(
        self: Arc<Self>,
        paging: Paging<L>,
        viewers: Vec<Option<UserId>>,
    ) -> Result<Vec<View<L>>> {
        let store = &self.store;
        let partitions = paging.list.partitions(store.game_partitions());
        let previous = self.latest.get(&paging);
        let renew =
            previous.as_ref().is_none_or(|page| page.renewed.elapsed() > store.cache_ttl / 4);

        // The page most likely has the members that it had, so their marks are asked for with it.
        let mut marks = Marks::<L::Member>::new(store, viewers.iter().flatten().cloned().collect());
        marks.keep = renew;
        let expected = previous.as_ref().map_or(&[][..], |page| &page.addresses);
        let page = store.read_page(&paging, &partitions, previous.as_deref(), renew);
        let page = match try_join(page, marks.peek(expected)).await?.0.map(Arc::new) {
            // One stamp can vouch for one partition only.
            Some(page) if partitions.len() > 1 => page,
            Some(page) => {
                self.latest.insert(paging, page.clone());
                page
            }
            None => previous.ok_or_else(|| Error::bug("a page that was never read is current"))?,
        };

        let mut views: Vec<_> =
            viewers.iter().map(|_| View { page: page.clone(), marks: Vec::new() }).collect();
        let signed_in: Vec<_> = (0..viewers.len()).filter(|&at| viewers[at].is_some()).collect();
        if !signed_in.is_empty() {
            let marked = page.addresses.iter().zip(&page.items);
            let marked = marked.filter(|(_, item)| item.row.state.may_have_marks());
            marks.resolve(marked.map(|(address, _)| address).collect()).await?;
            for (index, address) in page.addresses.iter().enumerate() {
                for (user, mark) in marks.on(address)? {
                    views[signed_in[user]].marks.push((index, mark));
                }
            }
        }
        Ok(views)
    }
}
