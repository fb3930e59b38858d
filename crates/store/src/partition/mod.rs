//! A partition's life on one Redis: its epoch and its lease of IDs.

mod lease;
mod open;

use serde::{Deserialize, Serialize};

/// Where a partition stood when a script ran. See `head.lua`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub epoch: i64,
    pub sequence: i64,
    pub released: i64,
}

impl Stamp {
    /// Whether a load that began at `earlier` may still be used. See `head.still_at`.
    pub fn still_at(self, earlier: Self) -> bool {
        (self.epoch, self.released) == (earlier.epoch, earlier.released)
    }
}
