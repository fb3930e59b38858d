//! The ranked lists of games: the charts and the shelves.

use plaudit_api::v1::GameOrder;
use plaudit_catalog::{Game, Shelf};
use plaudit_keys::{GamePartitions, Name, Partition, UserId, schema};
use plaudit_store::List;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum GameList {
    Recommended,
    Popular,
    TopRated,
    Shelf(UserId, Shelf),
}

impl GameList {
    pub fn chart(order: GameOrder) -> Self {
        match order {
            GameOrder::Unspecified | GameOrder::Recommended => Self::Recommended,
            GameOrder::Popular => Self::Popular,
            GameOrder::TopRated => Self::TopRated,
        }
    }
}

impl List for GameList {
    type Member = Game;
    type Owner = Game;

    const PAGE_SIZE: usize = 10;

    fn name(&self) -> Name {
        match self {
            Self::Recommended => schema::RECOMMENDED.name(&()),
            Self::Popular => schema::POPULAR.name(&()),
            Self::TopRated => schema::TOP_RATED.name(&()),
            Self::Shelf(user, shelf) => shelf.keys().name(user),
        }
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        games.iter().collect()
    }
}
