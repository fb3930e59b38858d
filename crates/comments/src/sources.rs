//! The lists of comments, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::Source;

const TIME: &str = "micros(create_time)";
const STARS: &str = "coalesce(stars, 0)";

pub(crate) const ALL: &[Source] = &[
    of_game(&schema::COMMENTS_HOT.family, "heat"),
    of_game(&schema::COMMENTS_NEW.family, TIME),
    top_level(&schema::STARRED_HOT.family, &[STARS, "game_id"], "heat"),
    top_level(&schema::STARRED_NEW.family, &[STARS, "game_id"], TIME),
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
    Source { family, rows, partition: "partition", scope, strands: None, rank, id: "id" }
}

const fn of_game(family: &'static Family, rank: &'static str) -> Source {
    Source { strands: Some((STARS, 6)), ..top_level(family, &["game_id"], rank) }
}
