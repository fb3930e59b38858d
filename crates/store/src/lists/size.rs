use plaudit_keys::{Keyed, Name, schema};
use serde::{Deserialize, Serialize};

use crate::{Fields, Record, Row, Schema, Source, Store, Table};

/// The length of a list that no other record counts, such as a user's shelf.
///
/// A write must not wait for Postgres just to count, and must not take a missing count for zero.
/// So Redis counts only the `drift` since the first write to its key, and Postgres keeps the
/// length together with the drift that it includes. Either can be ahead, and their sum is exact.
#[derive(Default, Serialize, Deserialize)]
pub struct Size {
    pub(crate) since: Option<String>,
    pub(crate) drift: i64,
}

/// What Postgres had when the key was loaded.
#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    size: i64,
    flushed_since: Option<String>,
    flushed_drift: i64,
}

impl Record for Size {
    type Id = Name;
    type Content = Baseline;
    type Mark = ();

    const KEYS: &'static Keyed<Name> = &schema::SIZE;
}

impl Row<Size> {
    /// The length of the list.
    pub fn size(&self) -> i64 {
        let Self { state, content, .. } = self;
        let included = if content.flushed_since == state.since { content.flushed_drift } else { 0 };
        content.size + state.drift - included
    }
}

pub(crate) const SIZES: Schema = Schema {
    tables: &[Table {
        family: &schema::SIZE.family,
        select: "SELECT list AS id, 0 AS drift, size, since AS flushed_since, drift AS flushed_drift \
                 FROM list_sizes WHERE partition = $1",
        content: &["size", "flushed_since", "flushed_drift"],
        fields: &[Fields::Bigint(&["drift"]), Fields::Text(&["since"])],
        save: &[include_str!("save_sizes.sql")],
    }],
    sources: &[],
    checks: &[],
    archived: &[],
    traces: &[],
};

impl Store {
    /// A query that counts the members of every counted list: its `partition`, `list` and `size`.
    pub(crate) fn recount(&self) -> String {
        let counts = self.sources().filter(|source| source.family.is_counted()).map(|source| {
            let Source { family, rows, partition, scope, .. } = source;
            let stem = format!("'{}'", family.stem());
            let list = [&[&*stem], *scope].concat().join(" || ");
            format!(
                "SELECT ({partition})::smallint AS partition, ({list}) COLLATE \"C\" AS list, \
                 count(*) AS size FROM {rows} GROUP BY 1, 2"
            )
        });
        counts.collect::<Vec<_>>().join(" UNION ALL ")
    }
}
