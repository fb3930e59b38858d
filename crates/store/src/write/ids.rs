//! Hands out IDs, in journal order, from the blocks that the partition has leased.

use serde::{Deserialize, Serialize};

use super::{Miss, Transaction};

/// A partition's unused IDs.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Lease {
    next: i64,
    last: i64,
    /// The first and last ID of the block that comes after.
    spare: Option<(i64, i64)>,
    /// The first and last ID that the batch has handed out.
    #[serde(skip)]
    pub minted: Option<(i64, i64)>,
}

impl Transaction<'_> {
    /// A number that nothing in the partition's kind has had.
    pub fn mint(&mut self) -> i64 {
        let lease = &mut self.done.lease;
        if lease.next > lease.last {
            match lease.spare.take() {
                Some(block) => (lease.next, lease.last) = block,
                None => self.current.misses.push(Miss::Ids),
            }
        }
        let id = lease.next;
        lease.next += 1;
        lease.minted.get_or_insert((id, id)).1 = id;
        id
    }
}
