//! Records: articles, groups, games and comments, read by ID.

mod load;

use std::collections::BTreeMap;

use foldhash::HashMap;
use futures_util::future::{try_join, try_join_all};
use plaudit_keys::{Family, Id, Keyed, Partition, UserId, schema};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

pub(crate) use load::{Keep, Loads, Object, loads, select};

use crate::{
    Pending, Places, Result, Store,
    marks::{Depth, Marks},
    partition::Stamp,
    script::{Effect, Script, pack},
};

/// The state of a kind of record: the part that most writes read and change.
pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its ID.
    type Id: Id + DeserializeOwned + Send + Sync;
    /// The part that only edits change.
    type Content: Serialize + DeserializeOwned + Default + Send + Sync;
    /// What a user can have on it, such as a vote.
    type Mark: DeserializeOwned + Clone + Send + Sync;

    /// Its keys.
    const KEYS: &'static Keyed<Self::Id>;
    /// The keys of its marks, if it takes any. A write that changes one must also store the record.
    const MARKS: Option<&'static Keyed<Self::Id>> = None;

    /// Names the lists that it is in while it is live.
    fn place(&self, _places: &mut Places) {}

    /// Whether readers may see it.
    fn is_live(&self) -> bool {
        true
    }

    /// `false` if its own counts show that nobody has a mark on it.
    fn may_have_marks(&self) -> bool {
        true
    }
}

/// A whole record.
pub struct Row<R: Record> {
    /// Its ID.
    pub id: R::Id,
    /// Its state.
    pub state: R,
    /// Its content.
    pub content: R::Content,
    /// The mark of the user that it was read for.
    pub mark: Option<R::Mark>,
}

/// As much of a record as Redis has, still packed.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stored {
    pub state: Option<ByteBuf>,
    pub content: Option<ByteBuf>,
}

impl Stored {
    pub fn is_loaded(&self) -> bool {
        self.content.is_some()
    }

    /// `None` if the record does not exist or is not live.
    pub fn decode<R: Record>(&self, id: &str) -> Result<Option<Row<R>>> {
        let Some(state) = unpack(self.state.as_ref())?.filter(R::is_live) else {
            return Ok(None);
        };
        let id = serde_json::from_value(id.into())?;
        let content = unpack(self.content.as_ref())?.unwrap_or_default();
        Ok(Some(Row { id, state, content, mark: None }))
    }
}

/// Packs a state, a content or a mark, with its fields by position. The empty string stands for none.
pub(crate) fn pack_part(part: Option<&impl Serialize>) -> Result<Vec<u8>> {
    let Some(part) = part else { return Ok(Vec::new()) };
    let mut packed = Vec::with_capacity(64);
    rmp_serde::encode::write(&mut packed, part)?;
    Ok(packed)
}

/// Undoes [`pack_part`].
pub(crate) fn unpack<T: DeserializeOwned>(packed: Option<&impl AsRef<[u8]>>) -> Result<Option<T>> {
    let packed = packed.map(AsRef::as_ref).filter(|packed| !packed.is_empty());
    Ok(packed.map(rmp_serde::from_slice).transpose()?)
}

/// A record's place: its partition and the spelling of its ID.
pub(crate) type Address = (Partition, String);

static READ: Script<(Stamp, Vec<Stored>)> = Script::new(Effect::Upkeep, include_str!("read.lua"));

#[derive(Serialize)]
struct Read<'a> {
    prefix: String,
    ids: &'a [String],
}

impl Store {
    /// Reads a live record, with the mark of `viewer`.
    pub async fn get<R: Record>(
        &self,
        partition: Partition,
        id: &R::Id,
        viewer: Option<&UserId>,
    ) -> Result<Option<Row<R>>> {
        Ok(self.get_many(&[(partition, id)], viewer).await?.pop())
    }

    /// Reads those of the records that are live, in order, with the marks of `viewer`.
    pub async fn get_many<R: Record>(
        &self,
        ids: &[(Partition, &R::Id)],
        viewer: Option<&UserId>,
    ) -> Result<Vec<Row<R>>> {
        let addresses: Vec<Address> =
            ids.iter().map(|(partition, id)| (*partition, id.spell().into_owned())).collect();
        let mut marks =
            Marks::<R>::new(self, viewer.map_or(&[], std::slice::from_ref), Depth::Renew);
        let records = self.fetch(&R::KEYS.family, &addresses, Keep::Yes);
        let (stored, ()) = try_join(records, marks.peek(&addresses)).await?;

        let mut rows = Vec::with_capacity(addresses.len());
        for address in &addresses {
            rows.extend(stored[address].decode::<R>(&address.1)?.map(|row| (address, row)));
        }
        let marked = rows.iter().filter(|(_, row)| row.state.may_have_marks());
        marks.resolve(marked.map(|&(address, _)| address).collect()).await?;
        rows.into_iter()
            .map(|(address, row)| Ok(Row { mark: marks.on(address)?.pop().map(|it| it.1), ..row }))
            .collect()
    }

    /// Reads records from Redis, and from Postgres those that Redis lacks.
    pub(crate) fn fetch<'a>(
        &'a self,
        family: &'static Family,
        addresses: &'a [Address],
        keep: Keep,
    ) -> Pending<'a, HashMap<Address, Stored>> {
        Box::pin(async move {
            let fetches = by_partition(addresses).into_iter().map(|(partition, ids)| async move {
                let (_, found) = self.peek(partition, family, &ids).await?;
                let (mut found, missing): (Vec<_>, Vec<_>) =
                    ids.into_iter().zip(found).partition(|(_, stored)| stored.is_loaded());
                if !missing.is_empty() {
                    let missing = missing.into_iter().map(|(id, _)| id).collect();
                    found.extend(self.load_records(partition, family, missing, keep).await?);
                }
                Result::<_>::Ok(
                    found.into_iter().map(move |(id, stored)| ((partition, id), stored)),
                )
            });
            Ok(try_join_all(fetches).await?.into_iter().flatten().collect())
        })
    }

    /// Reads records from Redis alone.
    async fn peek(
        &self,
        partition: Partition,
        family: &Family,
        ids: &[String],
    ) -> Result<(Stamp, Vec<Stored>)> {
        self.run(&READ, partition, pack(&Read { prefix: family.prefix(partition), ids })?).await
    }

    /// Where the partition stands now.
    pub(crate) async fn stamp(&self, partition: Partition) -> Result<Stamp> {
        Ok(self.peek(partition, &schema::HEAD.family, &[]).await?.0)
    }
}

pub(crate) fn by_partition<'a>(
    addresses: impl IntoIterator<Item = &'a Address>,
) -> BTreeMap<Partition, Vec<String>> {
    let mut ids = BTreeMap::<_, Vec<_>>::new();
    for (partition, id) in addresses {
        ids.entry(*partition).or_default().push(id.clone());
    }
    ids
}
