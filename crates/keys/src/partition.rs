use std::{fmt, num::NonZeroU8};

use xxhash_rust::xxh3::xxh3_64;

use crate::{GameId, UserId};

/// The keys under one Redis Cluster hash tag, with their own ID counter and journal. Every write
/// touches exactly one partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Partition {
    /// Articles, votes and groups.
    Articles,
    /// Some of the games, with all that follows from them.
    Games(u8),
}

impl Partition {
    /// What every key of the partition starts with. It is never a key itself.
    pub fn prefix(self) -> String {
        match self {
            Self::Articles => "{plaudit:a}:".to_owned(),
            Self::Games(number) => format!("{{plaudit:g{number}}}:"),
        }
    }

    /// What Postgres and the API call it.
    pub fn number(self) -> i16 {
        match self {
            Self::Articles => -1,
            Self::Games(number) => number.into(),
        }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Articles => f.write_str("articles"),
            Self::Games(number) => write!(f, "games-{number}"),
        }
    }
}

/// How many partitions an installation spreads its games over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GamePartitions(pub NonZeroU8);

impl GamePartitions {
    /// Where a game lives. Stored data depends on this hash.
    pub fn of(self, game: &GameId) -> Partition {
        self.by_hash(game.as_str())
    }

    /// Where a user's quota of comments is kept, whichever game they comment on.
    pub fn of_user(self, user: &UserId) -> Partition {
        self.by_hash(user.as_str())
    }

    #[expect(clippy::cast_possible_truncation, reason = "the remainder is below a u8")]
    fn by_hash(self, id: &str) -> Partition {
        Partition::Games((xxh3_64(id.as_bytes()) % u64::from(self.0.get())) as u8)
    }

    /// Every game partition.
    pub fn iter(self) -> impl Iterator<Item = Partition> {
        (0..self.0.get()).map(Partition::Games)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_keeps_its_partition_across_releases() {
        let sixteen = GamePartitions(NonZeroU8::new(16).unwrap());
        let found = ["730", "578080", "游戏"].map(|id| sixteen.of(&id.parse().unwrap()).number());
        assert_eq!(found, [0, 7, 14]);
    }
}
