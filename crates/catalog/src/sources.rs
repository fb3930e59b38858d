//! The charts and the shelves, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::Source;

pub(crate) const ALL: &[Source] = &[
    chart(
        &schema::RECOMMENDED.family,
        "games WHERE recommend_weight > 0",
        "recommend_weight::bigint",
    ),
    chart(&schema::POPULAR.family, "games WHERE true", "popularity"),
    chart(&schema::TOP_RATED.family, "games WHERE rating_rank IS NOT NULL", "rating_rank"),
    shelf(
        &schema::DOWNLOADED.family,
        "players WHERE download_time IS NOT NULL",
        "micros(download_time)",
    ),
    shelf(&schema::TRIED.family, "players WHERE trial_time IS NOT NULL", "micros(trial_time)"),
    shelf(&schema::LIKED.family, "players WHERE like_time IS NOT NULL", "micros(like_time)"),
    shelf(&schema::REVIEWED.family, "players WHERE review_time IS NOT NULL", "micros(review_time)"),
];

const fn chart(family: &'static Family, rows: &'static str, rank: &'static str) -> Source {
    Source { family, rows, partition: "partition", scope: &[], strands: None, rank, id: "id" }
}

const fn shelf(family: &'static Family, rows: &'static str, rank: &'static str) -> Source {
    Source { scope: &["user_id"], id: "game_id", ..chart(family, rows, rank) }
}
