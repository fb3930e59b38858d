//! The charts and the shelves, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::{Rank, Source};

pub(crate) const ALL: &[Source] = &[
    chart(
        &schema::RECOMMENDED.family,
        "games WHERE recommend_weight > 0",
        "recommend_weight::bigint",
    ),
    chart(&schema::POPULAR.family, "games WHERE true", "popularity"),
    chart(&schema::TOP_RATED.family, "games WHERE rating_rank IS NOT NULL", "rating_rank"),
    shelf(&schema::DOWNLOADED.family, "players WHERE download_time IS NOT NULL", "download_time"),
    shelf(&schema::TRIED.family, "players WHERE trial_time IS NOT NULL", "trial_time"),
    shelf(&schema::LIKED.family, "players WHERE like_time IS NOT NULL", "like_time"),
    shelf(&schema::REVIEWED.family, "players WHERE review_time IS NOT NULL", "review_time"),
];

const fn chart(family: &'static Family, rows: &'static str, rank: &'static str) -> Source {
    let rank = Rank::Number(rank);
    Source { family, rows, partition: "partition", scope: &[], strands: None, rank, id: "id" }
}

const fn shelf(family: &'static Family, rows: &'static str, time: &'static str) -> Source {
    Source {
        scope: &["user_id"],
        rank: Rank::Time(time),
        id: "game_id",
        ..chart(family, rows, time)
    }
}
