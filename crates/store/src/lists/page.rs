//! Puts a page together from the parts of a list and their records.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use futures_util::future::try_join_all;
use plaudit_keys::{Partition, UserId};

use super::{
    Paging,
    entry::Entry,
    merge::FIRST_LOAD,
    paging::token,
    slice::{Part, Stretch},
};
use crate::{
    List, Record, Result, Row, Store,
    partition::Stamp,
    recent::Footprint,
    records::{Address, Keep, Stored},
};

/// A page as every reader sees it.
pub struct Page<L: List> {
    /// Its members, in order.
    pub items: Vec<Arc<Item<L::Member>>>,
    /// Empty on the last page.
    pub next_token: String,
    /// The length of the whole list.
    pub total: i64,
    /// The owner of the list's first part, if it exists.
    pub owner: Option<Arc<Row<L::Owner>>>,
    /// Where each item is.
    pub(super) addresses: Vec<Address>,
    /// All of its first part was read at or after this.
    pub(super) stamp: Stamp,
    /// What it was made from, in each partition.
    pub(super) footprints: Vec<Footprint>,
}

/// A member of a page. Later reads of the page share it for as long as it is unchanged.
pub struct Item<R: Record> {
    /// The record in its wire form, without anyone's mark.
    pub encoded: Box<[u8]>,
    /// Set once a signed-in reader has come: to all of its marks, if they are few. No mark changes
    /// unless the record does.
    pub(super) marks: OnceLock<Option<HashMap<UserId, R::Mark>>>,
    pub(super) may_have_marks: bool,
}

impl<R: Record> Item<R> {
    pub(super) fn kept_marks(&self) -> Option<&HashMap<UserId, R::Mark>> {
        self.marks.get()?.as_ref()
    }
}

/// Gives a record its wire form.
pub(super) type Encode<R> = fn(&Row<R>) -> Vec<u8>;

type Items<R> = HashMap<Address, Option<Arc<Item<R>>>>;

impl Store {
    /// Reads a page, reusing what is still current of the `previous` one. `None` if all of it is.
    pub(super) async fn read_page<L: List>(
        &self,
        paging: &Paging<L>,
        previous: Option<&Page<L>>,
        encode: Encode<L::Member>,
    ) -> Result<Option<Page<L>>> {
        let partitions = &paging.list.partitions(self.game_partitions());
        // A list in one partition skips in Redis and brings its records along. The parts of any
        // other are merged first.
        let single = partitions.len() == 1;
        let previous = previous.filter(|_| single);
        let (skip, skip_after_merge) = if single { (paging.skip, 0) } else { (0, paging.skip) };
        let take = skip_after_merge + paging.size + 1;
        let stretch = Stretch { paging, skip, take, with_records: single, previous };
        let parts = partitions.iter().map(|&partition| self.read_part(partition, &stretch));
        let parts: Option<Vec<_>> = try_join_all(parts).await?.into_iter().collect();
        let Some(mut parts) = parts else { return Ok(None) };

        let mut entries = interleave(partitions, &mut parts);
        entries.drain(..skip_after_merge.min(entries.len()));
        let has_more = entries.len() > paging.size;
        entries.truncate(paging.size);
        let next =
            entries.last().filter(|_| has_more).map(|(last, _)| token(&paging.list.name(), last));
        let addresses: Vec<_> = entries.into_iter().map(|(Entry(_, id), at)| (at, id)).collect();

        let mut items = Items::default();
        if let Some(previous) = previous.filter(|_| parts[0].merged.is_none()) {
            items.extend(
                previous.addresses.iter().cloned().zip(previous.items.iter().cloned().map(Some)),
            );
        }
        for (id, stored) in std::mem::take(&mut parts[0].records) {
            let address = (partitions[0], id);
            items.remove(&address);
            if stored.is_loaded() {
                items.insert(address.clone(), item(&address, &stored, encode)?);
            }
        }
        let missing: Vec<_> =
            addresses.iter().filter(|it| !items.contains_key(*it)).cloned().collect();
        if !missing.is_empty() {
            for (address, stored) in
                Box::pin(self.fetch_missing(paging, partitions, &parts, missing)).await?
            {
                let item = item(&address, &stored, encode)?;
                items.insert(address, item);
            }
        }

        // A merge takes several steps. It meets a member twice if that sinks between them, and a
        // record that is read after its entry may have been deleted.
        let found = |address: Address| Some((items.remove(&address)??, address));
        let (items, addresses): (_, Vec<_>) = addresses.into_iter().filter_map(found).unzip();
        let footprints = partitions.iter().zip(&parts);
        let footprints =
            footprints.map(|(&at, part)| footprint(&paging.list, at, part, &addresses));
        Ok(Some(Page {
            footprints: footprints.collect(),
            items,
            addresses,
            next_token: next.unwrap_or_default(),
            total: parts.iter().map(|part| part.size).sum(),
            owner: parts[0].owner.take(),
            stamp: parts[0].stamp,
        }))
    }

    async fn fetch_missing<L: List>(
        &self,
        paging: &Paging<L>,
        partitions: &[Partition],
        parts: &[Part<L>],
        mut missing: Vec<Address>,
    ) -> Result<HashMap<Address, Stored>> {
        let deep = parts.iter().any(|part| part.merged == Some(Keep::No));
        let wanted = missing.len();
        if let ([partition], Some(Keep::Yes), None, 0) =
            (partitions, parts[0].merged, &paging.after, paging.skip)
        {
            // A first visit: the next few pages' records come in the same query.
            let (skip, take) = (paging.size, FIRST_LOAD.saturating_sub(paging.size));
            let ahead = Stretch { paging, skip, take, with_records: false, previous: None };
            if take > 0
                && let Some(part) = self.read_part(*partition, &ahead).await?
            {
                missing.extend(part.entries.into_iter().map(|Entry(_, id)| (*partition, id)));
            }
        }
        let keep = if deep { Keep::No } else { Keep::Yes };
        let mut stored = self.fetch(&L::Member::KEYS.family, &missing, keep).await?;
        Ok(missing[..wanted].iter().filter_map(|address| stored.remove_entry(address)).collect())
    }
}

/// The parts' entries in the order of the whole list.
fn interleave<L: List>(partitions: &[Partition], parts: &mut [Part<L>]) -> Vec<(Entry, Partition)> {
    let mut entries = Vec::new();
    for (&partition, part) in partitions.iter().zip(&mut *parts) {
        entries.extend(part.entries.drain(..).map(|entry| (entry, partition)));
    }
    entries.sort_by(|a, b| b.cmp(a));
    entries
}

fn footprint<L: List>(
    list: &L,
    partition: Partition,
    part: &Part<L>,
    items: &[Address],
) -> Footprint {
    let own =
        list.owner().map(|owner| L::Owner::KEYS.name(&owner)).into_iter().chain([list.name()]);
    let items = items.iter().filter(|(at, _)| *at == partition);
    let items = items.map(|(_, id)| L::Member::KEYS.family.name_of(id));
    Footprint::new(partition, part.stamp, own.chain(items))
}

fn item<R: Record>(
    (_, id): &Address,
    stored: &Stored,
    encode: Encode<R>,
) -> Result<Option<Arc<Item<R>>>> {
    Ok(stored.decode(id)?.map(|row: Row<R>| {
        let may_have_marks = R::MARKS.is_some() && row.state.may_have_marks();
        Arc::new(Item { encoded: encode(&row).into(), marks: OnceLock::new(), may_have_marks })
    }))
}
