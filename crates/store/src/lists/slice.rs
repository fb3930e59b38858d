//! Reads a stretch of one partition's part of a list.

use std::sync::Arc;

use plaudit_keys::{Id, Partition};
use serde::{Deserialize, Serialize};

use super::{Page, Paging, entry::Entry};
use crate::{
    List, Record, Result, Row, Store,
    partition::Stamp,
    records::{Keep, Stored},
    script::{Effect, Script, pack},
};

static SLICE: Script<Option<Slice>> = Script::new(Effect::Upkeep, include_str!("slice.lua"));

#[derive(Serialize)]
struct Op<'a> {
    list: String,
    owner: String,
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
        let owner_address = (partition, list.owner().spell().into_owned());
        let owners = &L::Owner::KEYS.family;
        let op = pack(&Op {
            list: list.name().key(partition),
            owner: owners.key(partition, &owner_address.1),
            after: after.as_ref(),
            skip,
            take,
            prefix: stretch.with_records.then(|| L::Member::KEYS.family.prefix(partition)),
            known: previous.map(|page| Known {
                stamp: page.stamp,
                ids: page.addresses.iter().map(|(_, id)| &**id).collect(),
            }),
        })?;
        let Some(slice) = self.run(&SLICE, partition, op).await? else { return Ok(None) };
        let Slice { stamp, mut entries, owner, records, shortfall } = slice;

        let counted_for = list.counted_for();
        let read_together = counted_for.is_none() && owner.as_ref().is_none_or(Stored::is_loaded);
        let owner = match owner {
            _ if counted_for.is_some() => {
                Box::pin(self.get(partition, &list.owner(), counted_for)).await?.map(Arc::new)
            }
            None => previous.and_then(|page| page.owner.clone()),
            Some(stored) if read_together => stored.decode(&owner_address.1)?.map(Arc::new),
            Some(_) => {
                let ids = vec![owner_address.1];
                let loaded = self.load_records(partition, owners, ids, Keep::Yes).await?.pop();
                loaded.map_or(Ok(None), |(id, stored)| stored.decode(&id))?.map(Arc::new)
            }
        };
        let size = owner.as_ref().map_or(0, |owner| list.size(owner));

        let mut merged = None;
        match shortfall {
            _ if size == 0 => entries.clear(),
            // A set with as many members as its owner counts is whole, whatever its floor.
            Some(Shortfall { floor, sure, held }) if !(read_together && held == size) => {
                entries.truncate(sure.saturating_sub(skip));
                let skip = skip.saturating_sub(sure);
                let after = floor.min(after.clone().unwrap_or(Entry::TOP));
                let count = skip + take - entries.len();
                let (more, keep) = self.merge(&list.name(), partition, stamp, after, count).await?;
                entries.extend(more.into_iter().skip(skip));
                merged = Some(keep);
            }
            _ => {}
        }
        Ok(Some(Part { stamp, owner, size, entries, records, merged }))
    }
}
