//! Reads a stretch of one partition's part of a list.

use std::sync::Arc;

use plaudit_keys::{Id, Partition};
use serde::{Deserialize, Serialize};

use super::{IfAbsent, ListScript, Page, Paging, entry::Entry};
use crate::{
    List, Record, Result, Row, Store,
    partition::Stamp,
    records::{Keep, Stored},
    script::{Effect, Script},
};

static SLICE: ListScript<Slice> = Script::new(Effect::Upkeep, include_str!("slice.lua"));

#[derive(Serialize)]
struct Op<'a> {
    owner: Option<String>,
    after: Option<&'a Entry>,
    skip: usize,
    take: usize,
    prefix: Option<String>,
    known: Option<Known<'a>>,
}

#[derive(Serialize)]
struct Known<'a> {
    stamp: Stamp,
    ids: Vec<&'a str>,
}

#[derive(Deserialize)]
struct Slice {
    stamp: Stamp,
    /// The length of a list that counts itself.
    size: Option<i64>,
    /// What the sorted set holds there.
    entries: Vec<Entry>,
    /// `None` if the caller's copy is current.
    owner: Option<Stored>,
    records: Vec<(String, Stored)>,
    shortfall: Option<Shortfall>,
}

/// The stretch reaches below the floor.
#[derive(Deserialize)]
struct Shortfall {
    floor: Entry,
    /// How many entries lie between the cursor and the floor.
    sure: usize,
    /// How many members the sorted set holds in all.
    held: i64,
}

/// What to read from each part.
pub(super) struct Stretch<'a, L: List> {
    pub paging: &'a Paging<L>,
    pub skip: usize,
    pub take: usize,
    /// Whether the members' records come along.
    pub with_records: bool,
    /// The same page as it was last read. With none, the TTL of what is read is renewed.
    pub previous: Option<&'a Page<L>>,
}

/// A stretch of one part, true to both stores.
pub(super) struct Part<L: List> {
    pub stamp: Stamp,
    pub owner: Option<Arc<Row<L::Owner>>>,
    pub size: i64,
    pub entries: Vec<Entry>,
    /// The records of the page's entries, except those that are current in the previous page.
    pub records: Vec<(String, Stored)>,
    /// Set if Postgres had a say in the entries, which `records` then does not cover.
    pub merged: Option<Keep>,
}

impl Store {
    /// `None` if the previous page is still current.
    pub(super) async fn read_part<L: List>(
        &self,
        partition: Partition,
        stretch: &Stretch<'_, L>,
    ) -> Result<Option<Part<L>>> {
        let &Stretch { paging: Paging { list, after, .. }, skip, take, previous, .. } = stretch;
        let (name, owner_id) = (list.name(), list.owner());
        let op = Op {
            owner: owner_id.as_ref().map(|id| L::Owner::KEYS.name(id).key(partition)),
            after: after.as_ref(),
            skip,
            take,
            prefix: stretch.with_records.then(|| L::Member::KEYS.family.prefix(partition)),
            known: previous.map(|page| Known {
                stamp: page.stamp,
                ids: page.addresses.iter().map(|(_, id)| &**id).collect(),
            }),
        };
        let slice = self.run_on_list(&SLICE, (partition, &name), IfAbsent::Start, &op).await?;
        let Some(Slice { stamp, size, mut entries, owner, records, shortfall }) = slice else {
            return Ok(None);
        };

        let counted_for = list.counted_for();
        let read_together = counted_for.is_none() && owner.as_ref().is_none_or(Stored::is_loaded);
        let owner = match (owner_id, owner) {
            (Some(id), _) if !read_together => {
                Box::pin(self.get(partition, &id, counted_for)).await?.map(Arc::new)
            }
            (Some(id), Some(stored)) => stored.decode(&id.spell())?.map(Arc::new),
            _ => previous.and_then(|page| page.owner.clone()),
        };
        let size = size.or_else(|| Some(list.size(owner.as_ref()?))).unwrap_or(0);

        let mut merged = None;
        match shortfall {
            _ if size == 0 => entries.clear(),
            // A set with as many members as are counted is whole, whatever its floor.
            Some(Shortfall { floor, sure, held }) if !(read_together && held == size) => {
                entries.truncate(sure.saturating_sub(skip));
                let skip = skip.saturating_sub(sure);
                let after = floor.min(after.clone().unwrap_or(Entry::TOP));
                let count = skip + take - entries.len();
                let (more, keep) = self.merge(&name, partition, stamp, after, count).await?;
                entries.extend(more.into_iter().skip(skip));
                merged = Some(keep);
            }
            _ => {}
        }
        Ok(Some(Part { stamp, owner, size, entries, records, merged }))
    }
}
