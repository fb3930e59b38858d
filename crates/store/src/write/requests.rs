//! Remembers, for an hour, the number that a call with a request ID produced.

use plaudit_keys::{Name, UserId, schema};

use super::{
    Transaction,
    cell::{Cell, Keeping},
};

const HOUR: i64 = 3_600_000_000;

/// Tells a call from the user's others, if they gave it an ID.
#[derive(Default)]
pub struct RequestId(Option<Name>);

impl RequestId {
    /// For calls of one `kind` on one `subject`. An empty `id` is none.
    pub fn new(kind: &'static str, subject: &str, user: &UserId, id: &str) -> Self {
        let call = || format!("{kind}:{}:{subject}{id}", subject.len());
        Self((!id.is_empty()).then(|| schema::REQUEST.name(&(user.clone(), call()))))
    }
}

/// The result of a write that creates a `T` and takes a request ID.
pub enum Created<T> {
    /// This call created it.
    New(T),
    /// An earlier call created the one with this number.
    Repeated(i64),
}

impl Transaction<'_> {
    /// What the first such call produced, or `None` if this is the first.
    pub fn recall(&mut self, request: &RequestId) -> Option<i64> {
        self.read(Cell::Note(request.0.clone()?))
    }

    /// Notes what a call has produced.
    pub fn remember(&mut self, request: &RequestId, number: i64) {
        if let Some(name) = request.0.clone() {
            self.set(Cell::Note(name), Some(&number), Keeping::Until(self.now() + HOUR));
        }
    }
}
