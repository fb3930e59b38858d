//! The lists of comments, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::Source;

const TIME: &str = "micros(create_time)";

pub(crate) const ALL: &[Source] = &[
    top_level(&schema::COMMENTS_HOT.family, &["game_id"], "heat"),
    top_level(&schema::COMMENTS_NEW.family, &["game_id"], TIME),
    starred(&schema::STARRED_HOT.family, "heat"),
    starred(&schema::STARRED_NEW.family, TIME),
    top_level(&schema::USER_COMMENTS.family, &["author"], TIME),
    top_level(&schema::USER_GAME_COMMENTS.family, &["author", "game_id"], TIME),
    Source {
        rows: "comments WHERE NOT deleted_itself",
        ..top_level(&schema::REPLIES.family, &["parent_id"], "-micros(create_time)")
    },
];

const fn top_level(
    family: &'static Family,
    scope: &'static [&'static str],
    rank: &'static str,
) -> Source {
    let rows = "comments WHERE parent_id IS NULL AND NOT deleted";
    Source { family, rows, partition: "partition", scope, rank, id: "id" }
}

/// Only top-level comments have stars. Leaving that unsaid keeps Postgres off the indexes without them.
const fn starred(family: &'static Family, rank: &'static str) -> Source {
    Source { rows: "comments WHERE NOT deleted", ..top_level(family, &["stars", "game_id"], rank) }
}
