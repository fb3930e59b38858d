//! Records, as a write sees them.

use plaudit_keys::Id;

use super::{
    Transaction,
    cell::{Cell, Keeping},
};
use crate::{Record, Row};

impl Transaction<'_> {
    /// A record's state, live or not. `None` if there is no such record.
    pub fn get<R: Record>(&mut self, id: &R::Id) -> Option<R> {
        let cell = Cell::State(R::KEYS.name(id));
        // Without the record the write ends here. Its user's mark would most likely have been next.
        if let Some((marks, user)) = R::MARKS.zip(self.user())
            && self.look_up(&cell).is_none()
        {
            self.guess(Cell::Mark(marks.name(id), user.clone()));
        }
        self.read(cell)
    }

    /// The content of a record that exists.
    pub fn content<R: Record>(&mut self, id: &R::Id) -> R::Content {
        self.read(Cell::Content(R::KEYS.name(id))).unwrap_or_default()
    }

    /// Completes a record's state with its content.
    pub fn row<R: Record>(&mut self, id: R::Id, state: R, mark: Option<R::Mark>) -> Row<R> {
        Row { content: self.content::<R>(&id), id, state, mark }
    }

    /// Sets a record's state, and moves it in its lists.
    pub fn put<R: Record>(&mut self, id: &R::Id, state: &R) {
        self.change(id, Some(state), None);
    }

    /// The same, with its content.
    pub fn edit<R: Record>(&mut self, id: &R::Id, state: &R, content: &R::Content) {
        self.change(id, Some(state), Some(content));
    }

    /// Stores a record without reading it first: one that is new, or that is in no list.
    pub fn create<R: Record>(&mut self, id: &R::Id, state: &R, content: Option<&R::Content>) {
        if !self.is_scouting() {
            self.replace(id, None, Some(state), content);
        }
    }

    /// Removes a record, and takes it out of its lists.
    pub fn remove<R: Record>(&mut self, id: &R::Id) {
        self.change::<R>(id, None, None);
    }

    fn change<R: Record>(&mut self, id: &R::Id, state: Option<&R>, content: Option<&R::Content>) {
        if !self.is_scouting() {
            let before = self.get(id);
            self.replace(id, before.as_ref(), state, content);
        }
    }

    fn replace<R: Record>(
        &mut self,
        id: &R::Id,
        before: Option<&R>,
        after: Option<&R>,
        content: Option<&R::Content>,
    ) {
        let (name, is_new) = (R::KEYS.name(id), before.is_none());
        let keeping = if is_new && self.is_import() { Keeping::Parked } else { Keeping::Pinned };
        if is_new || content.is_some() {
            self.set(Cell::Content(name.clone()), content, keeping);
        }
        self.set(Cell::State(name), after, keeping);
        let [before, after] = [before, after].map(|state| state.filter(|state| state.is_live()));
        self.done.moves.add(&id.spell(), before, after, R::place);
    }
}
