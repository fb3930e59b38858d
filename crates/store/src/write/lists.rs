//! Notes what a write moves in ranked lists. It touches no list, but adds to their logs.
//!
//! An entry of a log is the batch's sequence, and then for each list: the byte `LIST`, its name, how
//! much it grew, and the rank and ID of each member that moved, all parted by the byte `FIELD`. A
//! member that has left has the rank `-inf`. Entries are stored data.

use std::ops::Range;

use plaudit_keys::{Family, Id, Keyed};

use crate::script::Strings;

/// Neither occurs in UTF-8.
const LIST: u8 = 0xff;
const FIELD: u8 = 0xfe;

/// The lists that something is in.
#[derive(Default)]
pub struct Places {
    ids: String,
    places: Vec<Place>,
}

struct Place {
    family: &'static Family,
    id: Range<usize>,
    rank: i64,
}

impl Places {
    /// Adds the list of the family `lists` that has this ID. A rank is within 2^53 of zero, and the
    /// highest comes first.
    pub fn put<I: Id>(&mut self, lists: &'static Keyed<I>, id: &I, rank: i64) {
        let id = append(&mut self.ids, &[&id.spell()]);
        self.places.push(Place { family: &lists.family, id, rank });
    }

    fn iter(&self) -> impl Iterator<Item = (&'static Family, &str, i64)> {
        self.places.iter().map(|Place { family, id, rank }| (*family, &self.ids[id.clone()], *rank))
    }

    fn rank_in(&self, family: &Family, id: &str) -> Option<i64> {
        self.iter().find(|place| place.0.name == family.name && place.1 == id).map(|place| place.2)
    }
}

/// The moves of a batch, in order.
#[derive(Default)]
pub(super) struct Moves {
    /// The names of their lists, and their members.
    text: String,
    all: Vec<Move>,
    before: Places,
    after: Places,
}

struct Move {
    log: u16,
    list: Range<usize>,
    member: Range<usize>,
    rank: Option<i64>,
    /// What it adds to the length of a counted list.
    step: i8,
}

impl Moves {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.all.truncate(len);
    }

    /// Moves `member` from the places of `before` to those of `after`.
    pub fn add<T>(
        &mut self,
        member: &str,
        before: Option<&T>,
        after: Option<&T>,
        place: impl Fn(&T, &mut Places),
    ) {
        for (value, places) in [(before, &mut self.before), (after, &mut self.after)] {
            places.ids.clear();
            places.places.clear();
            value.inspect(|value| place(value, places));
        }
        let Self { text, all: moves, before, after } = self;
        let member = append(text, &[member]);
        let mut push = |family: &Family, id, rank, step: i8| {
            let (log, list) = (family.log_of(id), append(text, &family.name_parts(id)));
            let step = step * i8::from(family.is_counted());
            moves.push(Move { log, list, member: member.clone(), rank, step });
        };
        let mut stayed = 0;
        for (family, id, rank) in after.iter() {
            let old_rank = before.rank_in(family, id);
            stayed += usize::from(old_rank.is_some());
            if old_rank != Some(rank) {
                push(family, id, Some(rank), old_rank.is_none().into());
            }
        }
        if stayed < before.places.len() {
            for (family, id, _) in before.iter().filter(|it| after.rank_in(it.0, it.1).is_none()) {
                push(family, id, None, -1);
            }
        }
    }

    /// Each log's number and its new entry, in turn, and each list. One that is counted, and that
    /// members joined or left, comes with how much it grew.
    pub fn encode(&mut self, sequence: &str) -> (Strings, Vec<(&str, Option<i64>)>) {
        let Self { text, all: moves, .. } = self;
        let text = |range: &Range<usize>| &text[range.clone()];
        moves.sort_by_key(|it| (it.log, text(&it.list), text(&it.member)));

        let (mut logs, mut steps, mut entry) = (Strings::default(), Vec::new(), Vec::new());
        let mut digits = itoa::Buffer::new();
        for of_one_log in moves.chunk_by(|a, b| a.log == b.log) {
            entry.clear();
            let mut write = |mark: u8, field: &str| {
                entry.push(mark);
                entry.extend_from_slice(field.as_bytes());
            };
            for of_one_list in of_one_log.chunk_by(|a, b| text(&a.list) == text(&b.list)) {
                let list = text(&of_one_list[0].list);
                let step = of_one_list.iter().map(|it| i64::from(it.step)).sum();
                steps.push((list, of_one_list.iter().any(|it| it.step != 0).then_some(step)));
                write(LIST, list);
                write(FIELD, digits.format(step));
                let by_member = of_one_list.chunk_by(|a, b| text(&a.member) == text(&b.member));
                for Move { member, rank, .. } in by_member.filter_map(<[Move]>::last) {
                    write(FIELD, rank.map_or("-inf", |rank| digits.format(rank)));
                    write(FIELD, text(member));
                }
            }
            logs.push_number(of_one_log[0].log.into()).push(&[sequence.as_bytes(), &entry]);
        }
        (logs, steps)
    }
}

fn append(text: &mut String, parts: &[&str]) -> Range<usize> {
    let start = text.len();
    text.extend(parts.iter().copied());
    start..text.len()
}
