//! Ranked lists: one implementation for article rankings, comments, replies, shelves and charts.
//! `ranking.lua` describes a list in Redis, and `moves.lua` how it learns of writes.

mod catch_up;
mod entry;
mod merge;
mod page;
mod pages;
mod paging;
mod size;
mod slice;
mod viewers;

use std::hash::Hash;

use plaudit_keys::{GamePartitions, Name, Partition, UserId};

pub use page::Page;
pub use pages::Pages;
pub use paging::{Paging, PagingError};
pub use viewers::View;
pub(crate) use {
    catch_up::{IfAbsent, ListScript},
    entry::Entry,
    merge::merges,
    size::{SizeLoads, save_sizes, size_loads},
};

use crate::{Record, Row};

/// Names one ranked list. A list that spans partitions has a part in each, merged when it is read.
pub trait List: Clone + Eq + Hash + Send + Sync + 'static {
    /// What it lists.
    type Member: Record;
    /// The record that counts the members of each part. Any will do for a list that counts itself.
    type Owner: Record;

    /// The size of a page, unless the reader picks one.
    const PAGE_SIZE: usize;

    /// The name of its key.
    fn name(&self) -> Name;
    /// Where its parts are.
    fn partitions(&self, games: GamePartitions) -> Vec<Partition>;
    /// The ID of its owner, unless it counts itself.
    fn owner(&self) -> Option<<Self::Owner as Record>::Id> {
        None
    }
    /// The user whose mark on the owner has the count, if the owner's own state does not.
    fn counted_for(&self) -> Option<&UserId> {
        None
    }
    /// How many members an owner's part has.
    fn size(&self, _owner: &Row<Self::Owner>) -> i64 {
        0
    }
}
