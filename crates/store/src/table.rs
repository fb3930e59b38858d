use plaudit_keys::Family;

/// How a family of records or marks is kept in Postgres.
///
/// Rows cross as flat JSON objects. A record's row has `id` and the fields of its state and its
/// content. A mark's row has `id`, `user_id` and `value`. Times are microseconds since 1970.
#[derive(Debug)]
pub struct Table {
    /// The keys that it backs.
    pub family: &'static Family,
    /// A query for all rows, which the store narrows down. `$1` is the partition's number.
    pub select: &'static str,
    /// The fields of a record that are content and not state.
    pub content: &'static [&'static str],
    /// The statements that write changed rows. `$1` is the partition's number, and `$2` a JSON
    /// array with the latest of each row. Content is null unless it changed, and so is the value
    /// of a mark that was removed.
    pub save: &'static [&'static str],
}

/// The SQL type of a family's IDs.
pub(crate) fn id_type(family: &Family) -> &'static str {
    if family.numeric { "bigint" } else { "text" }
}
