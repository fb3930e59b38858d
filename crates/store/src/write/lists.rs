//! Keeps ranked lists, and their sizes, in step with what a write changed.
//!
//! A member whose rank changes is added to its list wherever it ranks, and one that leaves stays at
//! -inf, so that Redis can overrule Postgres about it until the next flush. No list is loaded first.

use std::sync::Arc;

use plaudit_keys::{Id, Keyed, Name, schema};

use super::{
    Transaction,
    cell::{Cell, Keeping},
};
use crate::Size;

/// The lists that something is in.
pub struct Places(Vec<Place>);

struct Place {
    list: Name,
    rank: i64,
    counted: bool,
}

impl Places {
    /// Adds the list of the family `lists` that has this ID. A rank is within 2^53 of zero, and the
    /// highest comes first.
    pub fn put<I: Id>(&mut self, lists: &Keyed<I>, id: &I, rank: i64) {
        self.0.push(Place { list: lists.name(id), rank, counted: lists.family.is_counted() });
    }
}

/// A member's new rank in a list, or `None` if it has left.
pub(super) struct Move {
    pub list: Name,
    pub member: Arc<str>,
    pub rank: Option<i64>,
}

impl Transaction<'_> {
    /// Moves `member` from the places of `before` to those of `after`.
    pub(super) fn rerank<T>(
        &mut self,
        member: &str,
        before: Option<&T>,
        after: Option<&T>,
        place: impl Fn(&T, &mut Places),
    ) {
        let [Places(mut old), Places(new)] = [before, after].map(|value| {
            let mut places = Places(Vec::with_capacity(12));
            value.inspect(|value| place(value, &mut places));
            places
        });
        let member = Arc::from(member);
        for Place { list, rank, counted } in new {
            let kept = old.iter().position(|it| it.list == list).map(|at| old.remove(at).rank);
            if counted && kept.is_none() {
                self.count(&list, 1);
            }
            if kept != Some(rank) {
                self.current.moves.push(Move {
                    list,
                    member: Arc::clone(&member),
                    rank: Some(rank),
                });
            }
        }
        for Place { list, counted, .. } in old {
            if counted {
                self.count(&list, -1);
            }
            self.current.moves.push(Move { list, member: Arc::clone(&member), rank: None });
        }
    }

    fn count(&mut self, list: &Name, step: i64) {
        let (cell, head) = (Cell::Drift(schema::SIZE.name(list)), &self.known.head);
        let mut size: Size = self.read(cell.clone()).unwrap_or_default();
        size.since.get_or_insert_with(|| format!("{}-{}", head.sequence + 1, head.epoch));
        size.drift += step;
        self.set(cell, Some(&size), Keeping::Parkable);
    }
}
