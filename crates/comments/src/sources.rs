//! The lists of comments, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::{Rank, Source};

const HEAT: Rank = Rank::Number("heat");
const TIME: Rank = Rank::Time("create_time");
const STARS: &str = "coalesce(stars, 0)";

pub(crate) const ALL: &[Source] = &[
    of_game(&schema::COMMENTS_HOT.family, HEAT),
    of_game(&schema::COMMENTS_NEW.family, TIME),
    top_level(&schema::STARRED_HOT.family, &[STARS, "game_id"], HEAT),
    top_level(&schema::STARRED_NEW.family, &[STARS, "game_id"], TIME),
    top_level(&schema::USER_COMMENTS.family, &["author"], TIME),
    top_level(&schema::USER_GAME_COMMENTS.family, &["author", "game_id"], TIME),
    Source {
        rows: "comments WHERE NOT deleted_itself",
        ..top_level(&schema::REPLIES.family, &["parent_id"], Rank::Number("-micros(create_time)"))
    },
];

const fn top_level(family: &'static Family, scope: &'static [&'static str], rank: Rank) -> Source {
    let rows = "comments WHERE parent_id IS NULL AND NOT deleted";
    Source { family, rows, partition: "partition", scope, strands: None, rank, id: "id" }
}

const fn of_game(family: &'static Family, rank: Rank) -> Source {
    Source { strands: Some((STARS, 6)), ..top_level(family, &["game_id"], rank) }
}
