//! Users' marks on records (votes, likes, ratings), as a write sees them.
//!
//! A set may be too large to load, so in Redis a user's mark is a value, none (the empty string) or
//! unknown (no field). The field with the empty name tells when no field means none.

use plaudit_keys::{Id, Keyed, UserId};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Places, Transaction,
    cell::{Cell, Keeping},
};

/// A family of sets, one for each `I`, in which each user may have a `Mark`.
pub struct MarkSet<I: 'static, Mark> {
    /// Its keys.
    pub keys: &'static Keyed<I>,
    /// Names the lists that a user's mark puts the marked record in, if it does.
    pub place: Option<fn(&Mark, &UserId, &mut Places)>,
}

impl Transaction<'_> {
    /// A user's mark.
    pub fn mark<I: Id, Mark: DeserializeOwned>(
        &mut self,
        set: &MarkSet<I, Mark>,
        id: &I,
        user: &UserId,
    ) -> Option<Mark> {
        self.read(Cell::Mark(set.keys.name(id), user.clone()))
    }

    /// Sets a user's mark, or removes it with `None`.
    pub fn put_mark<I: Id, Mark: Serialize + DeserializeOwned>(
        &mut self,
        set: &MarkSet<I, Mark>,
        id: &I,
        user: &UserId,
        mark: Option<&Mark>,
    ) {
        if let Some(place) = set.place.filter(|_| !self.is_scouting()) {
            let before = self.mark(set, id, user);
            self.done
                .moves
                .add(&id.spell(), before.as_ref(), mark, |it, places| place(it, user, places));
        }
        self.set(Cell::Mark(set.keys.name(id), user.clone()), mark, Keeping::Pinned);
    }

    /// Tells that a record has no marks so far, so that Postgres is never asked for them. It goes
    /// with a change to the record.
    pub fn start_marks<I: Id, Mark>(&mut self, set: &MarkSet<I, Mark>, id: &I) {
        self.set(Cell::Header(set.keys.name(id)), None::<&()>, Keeping::Pinned);
    }
}
