use std::marker::PhantomData;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Id, IdKind, Partition, UserId, id};

/// How many logs of moves a partition has in each generation.
pub const LOGS: u16 = 3 * 256;

/// How a family's keys are laid out, and how long they live.
///
/// Records, marks and lists are *cached*: a key has the cache TTL, and may vanish at any moment,
/// unless it is a record or a set of marks with unflushed changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A hash of `version`, `state` (what most writes change) and `content` (what only edits do).
    /// Both parts are empty for a record that is known not to exist.
    Record,
    /// A hash from user to that user's mark on one record, empty for none. The field with the
    /// empty name tells how much of the set is loaded.
    Marks,
    /// A sorted set with its header at `+inf` and its unflushed removals at `-inf`.
    List {
        /// The family whose key, with a member as its ID, is pinned while that member has
        /// unflushed changes.
        members: &'static Family,
        /// Whether each list keeps its own length, as no record counts its members. Its ID must
        /// then be one text, or none.
        counted: bool,
    },
    /// What a partition keeps for itself. Each family states its own lifetime.
    Bookkeeping,
}

/// The keys that differ only in partition and ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    /// Its name in keys, in scripts and in the journal.
    pub name: &'static str,
    /// Its layout.
    pub shape: Shape,
    /// What its IDs are made of.
    pub id: IdKind,
}

impl Family {
    /// What its keys in `partition` start with.
    pub fn prefix(&self, partition: Partition) -> String {
        self.key(partition, "")
    }

    /// The key of the ID that is spelled `id`.
    pub fn key(&self, partition: Partition, id: &str) -> String {
        self.name_of(id).key(partition)
    }

    /// What the [`Name`]s of its keys start with.
    pub fn stem(&self) -> String {
        self.name_of("").0
    }

    /// Whether it is a family of lists that keep their own lengths.
    pub fn is_counted(&self) -> bool {
        matches!(self.shape, Shape::List { counted: true, .. })
    }

    /// The number, below [`LOGS`], of the log that has the unflushed moves in one of its lists.
    ///
    /// The lists of one user, game or group share a log, so a write adds to few. Users' lists are
    /// read cold, so they are kept from the long logs of the others. Stored data depends on this.
    pub fn log_of(&self, id: &str) -> u16 {
        let (band, scope) = match (self.id, self.id.split(id)) {
            (IdKind::User | IdKind::UserAndText, Some((user, _))) => (0, user),
            (IdKind::StarsAndText, Some((_, game))) => (1, game),
            (IdKind::Unit, _) => (2, self.name),
            _ => (1, id),
        };
        u16::from_le_bytes([xxh3_64(scope.as_bytes()).to_le_bytes()[0], band])
    }

    /// The name of the key whose ID is spelled `id`.
    pub fn name_of(&self, id: &str) -> Name {
        Name(self.name_parts(id).concat())
    }

    /// What that name is made of.
    pub fn name_parts<'a>(&self, id: &'a str) -> [&'a str; 3] {
        [self.name, ":", id]
    }

    /// Spells an ID that Postgres printed. `None` if it is no ID of this family.
    pub fn respell(&self, id: &str) -> Option<String> {
        if self.id == IdKind::Number {
            id.parse().ok().map(id::number)
        } else {
            (!id.contains('\0')).then(|| id.to_owned())
        }
    }
}

/// A family whose IDs are `I`.
#[derive(Debug)]
pub struct Keyed<I> {
    /// The family itself.
    pub family: Family,
    id: PhantomData<fn(I)>,
}

impl<I: Id> Keyed<I> {
    pub(crate) const fn new(name: &'static str, shape: Shape) -> Self {
        Self { family: Family { name, shape, id: I::KIND }, id: PhantomData }
    }

    /// The name of the key with this ID.
    pub fn name(&self, id: &I) -> Name {
        self.family.name_of(&id.spell())
    }
}

/// A key without its partition.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct Name(String);

impl Name {
    /// The key in `partition`.
    pub fn key(&self, partition: Partition) -> String {
        partition.prefix() + &self.0
    }

    /// What follows the partition's prefix in the key.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name of its family, and the spelling of its ID.
    pub fn parts(&self) -> (&str, &str) {
        self.0.split_once(':').unwrap_or_default()
    }

    /// The spelling of its ID.
    pub fn id(&self) -> &str {
        self.parts().1
    }

    /// Whether the key is one of this user's own, with their ID in its name.
    pub fn is_about(&self, user: &UserId) -> bool {
        match self.family().map(|family| family.id) {
            Some(kind @ (IdKind::User | IdKind::UserAndText)) => {
                kind.split(self.id()).is_some_and(|(owner, _)| owner == user.as_str())
            }
            _ => false,
        }
    }

    /// The family that it belongs to, if this release knows it.
    pub fn family(&self) -> Option<&'static Family> {
        crate::schema::ALL.iter().copied().find(|family| family.name == self.parts().0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use crate::{GameId, Partition, schema};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_id_reaches_another_family_or_hash_tag(id in "(\\{|\\}|:|\\*|game|plaudit:a){1,8}") {
            let name = schema::GAME.name(&id.parse::<GameId>().unwrap());
            prop_assert_eq!(name.family(), Some(&schema::GAME.family));
            let key = name.key(Partition::Games(3));
            prop_assert_eq!(key.split_once('}').unwrap().0, "{plaudit:g3");
        }
    }
}
