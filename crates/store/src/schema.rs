//! How a feature's keys correspond to rows in Postgres.

use plaudit_keys::{Family, Name, UserId};

use crate::{Error, Result, Store, Transaction};

/// All that the store needs to know about a feature's data.
pub struct Schema {
    /// Its records and marks, in the order in which a flush writes them.
    pub tables: &'static [Table],
    /// Its ranked lists.
    pub sources: &'static [Source],
    /// Queries that recompute its figures from the rows behind them. Each gives four texts: what a
    /// figure is about, its name, its stored value and its recomputed value.
    pub checks: &'static [&'static str],
    /// The tables that a backup holds.
    pub archived: &'static [Archived],
    /// Where it keeps something about a user, in the order in which that is erased.
    pub traces: &'static [Trace],
}

/// A table in a backup.
#[derive(Debug)]
pub struct Archived {
    /// Its name.
    pub table: &'static str,
    /// If it has a `partition` column, the column with the game that decides it.
    pub game_column: Option<&'static str>,
}

/// One kind of row that is about a user.
pub struct Trace {
    /// What an export calls it.
    pub kind: &'static str,
    /// A query for the rows about user `$1`, with the columns that they may see.
    pub export: &'static str,
    /// A query for the `partition` and `id` of each that is still to be erased.
    pub find: &'static str,
    /// Erases the user from the one with this `id`. `None` if there is no such record.
    pub erase: fn(&mut Transaction, id: &str, &UserId) -> Option<()>,
}

/// How a family of records or marks is kept in Postgres.
///
/// A record's row has `id` and the fields of its state and its content. A mark's row has `id`,
/// `user_id` and `value`, which is a JSON array if the mark has several fields. Times are
/// microseconds since 1970.
///
/// Redis holds fields by position and without their names. So they are listed here in the order of
/// their struct. That order is stored data, so a change to it needs a new format of the journal.
#[derive(Debug)]
pub struct Table {
    /// The keys that it backs.
    pub family: &'static Family,
    /// A query for all rows, which the store narrows down. `$1` is the partition's number.
    pub select: &'static str,
    /// The fields of a record's state, or of a mark. A mark that is no struct is the one field `value`.
    pub state: &'static [Field],
    /// The fields of a record's content.
    pub content: &'static [Field],
    /// The statements that write changed rows. `$1` is the partition's number, and the table
    /// `changed` has the latest of each row: its `id`, its `user_id` and its fields. Content is null
    /// unless it changed. So is all of a record or a mark that was removed.
    pub save: &'static [&'static str],
}

/// A field's type in SQL, and its name.
#[derive(Debug)]
pub enum Field {
    /// A number or a time.
    Bigint(&'static str),
    /// A text.
    Text(&'static str),
    /// A flag.
    Boolean(&'static str),
    /// A list.
    Json(&'static str),
    /// A struct that comes last, if at all. It is saved and never loaded.
    Trailer(&'static [Field]),
}

impl Field {
    /// `None` for a trailer.
    pub(crate) fn name(&self) -> Option<&'static str> {
        match self {
            Self::Bigint(name) | Self::Text(name) | Self::Boolean(name) | Self::Json(name) => {
                Some(name)
            }
            Self::Trailer(_) => None,
        }
    }
}

/// The members of a family of lists, in Postgres. An index must yield each list's rows by `rank`
/// and then `id`.
#[derive(Debug)]
pub struct Source {
    /// The keys that it backs.
    pub family: &'static Family,
    /// A table, and a `WHERE` clause that picks the rows that are in any of the lists.
    pub rows: &'static str,
    /// The number of a row's partition.
    pub partition: &'static str,
    /// The columns with the parts of a list's ID.
    pub scope: &'static [&'static str],
    /// If the index has one more column before the rank: that, and how many values it takes from 0
    /// on. A list is then merged from a strand for each.
    pub strands: Option<(&'static str, u8)>,
    /// What gives a row the same rank as writes do.
    pub rank: Rank,
    /// The column with a member's ID.
    pub id: &'static str,
}

/// What an index has of a row's rank.
#[derive(Clone, Copy, Debug)]
pub enum Rank {
    /// A `bigint`.
    Number(&'static str),
    /// A `timestamptz`, which stands for its microseconds since 1970.
    Time(&'static str),
}

impl Rank {
    pub(crate) fn indexed(self) -> &'static str {
        let (Self::Number(indexed) | Self::Time(indexed)) = self;
        indexed
    }

    /// Turns what the index has into a `bigint`.
    pub(crate) fn to_number(self, indexed: &str) -> String {
        match self {
            Self::Number(_) => indexed.to_owned(),
            Self::Time(_) => format!("micros({indexed})"),
        }
    }

    /// The other way round.
    pub(crate) fn to_indexed(self, number: &str) -> String {
        match self {
            Self::Number(_) => number.to_owned(),
            Self::Time(_) => format!("instant({number})"),
        }
    }
}

impl Source {
    /// The rows of one list. `$1` is the partition's number, and `$2` has the parts of its ID.
    pub(crate) fn rows_of_one_list(&self) -> String {
        let parts = self.scope.iter().zip(self.family.id.sql_types()).zip(1..);
        let parts =
            parts.map(|((column, kind), n)| format!(" AND {column} = ($2::text[])[{n}]::{kind}"));
        format!("{} AND {} = $1{}", self.rows, self.partition, parts.collect::<Vec<_>>().concat())
    }
}

/// The SQL type of the IDs of a family of records or marks.
pub(crate) fn id_type(family: &Family) -> &'static str {
    family.id.sql_types().first().unwrap_or(&"text")
}

impl Store {
    pub(crate) fn tables(&self) -> impl Iterator<Item = &'static Table> + Send + use<'_> {
        self.schemas.iter().flat_map(|schema| schema.tables)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &'static Source> + Send + use<'_> {
        self.schemas.iter().flat_map(|schema| schema.sources)
    }

    pub(crate) fn table(&self, family: &str) -> Result<&'static Table> {
        let table = self.tables().find(|table| table.family.name == family);
        table.ok_or_else(|| Error::bug(format!("this release has no table for `{family}`")))
    }

    pub(crate) fn source(&self, list: &Name) -> Result<&'static Source> {
        let family = list.family();
        let source = self.sources().find(|source| Some(source.family) == family);
        source.ok_or_else(|| Error::bug("this release has no source for a list"))
    }
}
