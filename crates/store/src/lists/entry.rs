use serde::{Deserialize, Serialize};

/// A rank and a member, or a place between members. Lists run from the greatest to the least.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Entry(pub i64, pub String);

impl Entry {
    /// Above every member.
    pub const TOP: Self = Self(1 << 53, String::new());
    /// Below every member.
    pub const BOTTOM: Self = Self(-(1 << 53), String::new());
}
