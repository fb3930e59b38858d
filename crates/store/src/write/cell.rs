use plaudit_keys::{Name, UserId};

/// What `cells.lua` finds in a cell that only Postgres knows. No packed value starts so.
pub(super) const UNLOADED: &[u8] = &[0xc1];

/// The unit that writes read and change. It holds one packed value, or nothing.
///
/// `cells.lua` answers for them in this order.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Cell {
    /// A record's state.
    State(Name),
    /// A record's content.
    Content(Name),
    /// One user's mark in a set.
    Mark(Name, UserId),
    /// A key that expires, and that Postgres never has.
    Note(Name),
    /// The field that declares a set of marks complete. It is never read.
    Header(Name),
}

impl Cell {
    /// The key that it is in.
    pub fn name(&self) -> &Name {
        let (Self::State(name)
        | Self::Content(name)
        | Self::Mark(name, _)
        | Self::Note(name)
        | Self::Header(name)) = self;
        name
    }

    /// Whether a write that reads it will most likely find it empty.
    pub fn is_mostly_empty(&self) -> bool {
        !matches!(self, Self::State(_) | Self::Content(_))
    }
}

/// What a cell is to hold.
pub(super) struct Change {
    /// Empty for nothing.
    pub packed: Vec<u8>,
    pub keeping: Keeping,
}

/// How Redis keeps a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    /// In its key, which stays until a flush.
    Pinned,
    /// With no key, until it is claimed. See `parking.lua`.
    Parked,
    /// In a key that expires at this time.
    Until(i64),
}
