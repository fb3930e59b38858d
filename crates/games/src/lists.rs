//! The ranked lists of games. `games.lua` puts each game in the charts, and `players.lua` on the
//! shelves.

use plaudit_api::v1::{self, GameOrder};
use plaudit_catalog::Game;
use plaudit_keys::{GamePartitions, Name, Partition, UserId, schema};
use plaudit_server::{Error, field};
use plaudit_store::{List, Row, Size};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shelf {
    Downloaded,
    Tried,
    Liked,
    Reviewed,
}

impl Shelf {
    pub fn parse(shelf: i32) -> Result<Self, Error> {
        match field::choice("shelf", shelf)? {
            v1::Shelf::Downloaded => Ok(Self::Downloaded),
            v1::Shelf::Tried => Ok(Self::Tried),
            v1::Shelf::Liked => Ok(Self::Liked),
            v1::Shelf::Reviewed => Ok(Self::Reviewed),
            v1::Shelf::Unspecified => Err(Error::invalid("shelf", "is required")),
        }
    }
}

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
    type Owner = Size;

    const PAGE_SIZE: usize = 10;

    fn name(&self) -> Name {
        match self {
            Self::Recommended => schema::RECOMMENDED.name(&()),
            Self::Popular => schema::POPULAR.name(&()),
            Self::TopRated => schema::TOP_RATED.name(&()),
            Self::Shelf(user, Shelf::Downloaded) => schema::DOWNLOADED.name(user),
            Self::Shelf(user, Shelf::Tried) => schema::TRIED.name(user),
            Self::Shelf(user, Shelf::Liked) => schema::LIKED.name(user),
            Self::Shelf(user, Shelf::Reviewed) => schema::REVIEWED.name(user),
        }
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        games.iter().collect()
    }

    fn owner(&self) -> Name {
        self.name()
    }

    fn size(&self, owner: &Row<Size>) -> i64 {
        owner.size()
    }
}
