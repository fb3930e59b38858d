//! Marks: what each user has on a record, such as a vote, a like or a rating. `write/marks.rs`
//! describes a set of them.

mod load;

use std::marker::PhantomData;

use foldhash::HashMap;
use futures_util::future::try_join_all;
use plaudit_keys::{Family, Partition, UserId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) use load::{Loads, Question, loads};

use crate::{
    Record, Result, Store,
    partition::Stamp,
    records::{Address, by_partition, unpack},
    script::{Effect, Script, pack},
};

/// How much a read does besides finding its users' marks.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Depth {
    Glance,
    /// It renews the TTL of each complete set.
    Renew,
    /// It also brings everyone else's marks where they are few, for [`Marks::all_on`].
    SmallSetsWhole,
}

/// What Redis knows of some users' marks on one record.
#[derive(Deserialize)]
struct Set {
    /// Packed marks, by the user's index. The others have none, or are unknown if it is partial.
    known: Vec<(usize, ByteBuf)>,
    partial: Option<Partial>,
    /// Every field of the set, and its value, in turn.
    whole: Option<Vec<ByteBuf>>,
}

#[derive(Deserialize)]
struct Partial {
    /// Every mark up to this user's is in Redis.
    loaded_upto: String,
    len: usize,
}

impl Set {
    /// The indexes of those among `users` whose marks only Postgres knows.
    fn unknown(&self, users: usize) -> Vec<usize> {
        let users = if self.partial.is_some() { users } else { 0 };
        (0..users).filter(|user| self.known.iter().all(|(known, _)| known != user)).collect()
    }
}

static READ: Script<(Stamp, Vec<Set>)> = Script::new(Effect::Upkeep, include_str!("read.lua"));

#[derive(Serialize)]
struct Read<'a> {
    prefix: String,
    ids: &'a [String],
    users: &'a [UserId],
    depth: Depth,
}

impl Store {
    async fn peek_marks(&self, partition: Partition, op: Read<'_>) -> Result<(Stamp, Vec<Set>)> {
        self.run(&READ, partition, pack(&op)?).await
    }
}

/// One read of the marks that some users have on records of one kind.
pub(crate) struct Marks<'a, R> {
    store: &'a Store,
    users: &'a [UserId],
    sets: HashMap<Address, Set>,
    depth: Depth,
    record: PhantomData<R>,
}

impl<'a, R: Record> Marks<'a, R> {
    pub fn new(store: &'a Store, users: &'a [UserId], depth: Depth) -> Self {
        Self { store, users, sets: HashMap::default(), depth, record: PhantomData }
    }

    fn family(&self) -> Option<&'static Family> {
        R::MARKS.filter(|_| !self.users.is_empty()).map(|keys| &keys.family)
    }

    /// Asks Redis about records that may be needed. It can go in the same round trip as they do.
    pub async fn peek(&mut self, addresses: &[Address]) -> Result<()> {
        self.peek_each(addresses.iter().collect()).await
    }

    async fn peek_each(&mut self, mut addresses: Vec<&Address>) -> Result<()> {
        let Some(family) = self.family() else { return Ok(()) };
        addresses.retain(|address| !self.sets.contains_key(*address));
        let Self { store, users, depth, .. } = *self;
        let peeks = by_partition(addresses).into_iter().map(|(partition, ids)| async move {
            let op = Read { prefix: family.prefix(partition), ids: &ids, users, depth };
            let (_, sets) = store.peek_marks(partition, op).await?;
            Result::<_>::Ok(ids.into_iter().map(move |id| (partition, id)).zip(sets))
        });
        let sets = try_join_all(peeks).await?;
        self.sets.extend(sets.into_iter().flatten());
        Ok(())
    }

    /// Finds out every user's mark on these records, from Postgres if need be.
    pub async fn resolve(&mut self, addresses: Vec<&Address>) -> Result<()> {
        let Some(family) = self.family() else { return Ok(()) };
        self.peek_each(addresses.clone()).await?;
        let (store, users) = (self.store, self.users);
        let mut loads = Vec::new();
        for address in addresses {
            let unknown = self.sets[address].unknown(users.len());
            if !unknown.is_empty() {
                let users = unknown.iter().map(|&user| users[user].clone()).collect();
                let question = Question { id: address.1.clone(), users };
                loads.push(async move {
                    let marks = store.load_marks(address.0, family, question).await?;
                    Result::<_>::Ok((address, unknown.into_iter().zip(marks)))
                });
            }
        }
        for (address, marks) in try_join_all(loads).await? {
            if let Some(set) = self.sets.get_mut(address) {
                set.known.extend(marks);
            }
        }
        Ok(())
    }

    /// Whether Redis was asked about a record, and had all of its marks.
    pub fn is_complete(&self, address: &Address) -> bool {
        self.sets.get(address).is_some_and(|set| set.partial.is_none())
    }

    /// Everyone's marks on one record, if they came whole.
    pub fn all_on(&self, address: &Address) -> Result<Option<HashMap<UserId, R::Mark>>> {
        let Some(Set { whole: Some(fields), .. }) = self.sets.get(address) else { return Ok(None) };
        let mut marks = HashMap::default();
        for [user, packed] in fields.as_chunks().0 {
            // The one field that is no user's ID is the set's header.
            if let Ok(user) = String::from_utf8_lossy(user).parse() {
                marks.extend(unpack(Some(packed))?.map(|mark| (user, mark)));
            }
        }
        Ok(Some(marks))
    }

    /// The marks on one record, each with its user's index.
    pub fn on(&self, address: &Address) -> Result<Vec<(usize, R::Mark)>> {
        let mut marks = Vec::new();
        for (user, packed) in self.sets.get(address).iter().flat_map(|set| &set.known) {
            marks.extend(unpack(Some(packed))?.map(|mark| (*user, mark)));
        }
        Ok(marks)
    }
}
