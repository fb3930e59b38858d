use std::time::{SystemTime, UNIX_EPOCH};

use plaudit_api::v1;
use plaudit_keys::{GameId, Stars};
use plaudit_store::Row;
use serde::Deserialize;

use crate::Game;

const RECENT_DAYS: u64 = 30;

/// The ratings that were given on one UTC day and still stand.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Day {
    since_1970: u64,
    ratings: i64,
    stars: i64,
}

/// The counts that a game's rating is made from.
#[derive(Deserialize)]
pub struct Tally {
    star_counts: [i64; 5],
    recent_ratings: Vec<Day>,
    comment_count: i64,
}

impl Tally {
    /// The rating as of today, for a reader who gave `my_stars`.
    pub fn rating(&self, game: &GameId, my_stars: Option<Stars>) -> v1::Rating {
        let today =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 86_400;
        let recent = self.recent_ratings.iter().filter(|day| day.since_1970 + RECENT_DAYS > today);
        let (recent_count, recent_stars) =
            recent.fold((0, 0), |(ratings, stars), day| (ratings + day.ratings, stars + day.stars));
        let rating_count = self.star_counts.iter().sum();
        let stars = self.star_counts.iter().zip(1..).map(|(count, stars)| count * stars).sum();
        v1::Rating {
            game_id: game.to_string(),
            average: average(stars, rating_count),
            rating_count,
            star_counts: self.star_counts.to_vec(),
            comment_count: self.comment_count,
            recent_average: average(recent_stars, recent_count),
            recent_count,
            my_stars: my_stars.map(Stars::get),
        }
    }
}

/// A game's rating, as the reader of the row sees it.
pub fn rating(Row { id, state, mark, .. }: &Row<Game>) -> v1::Rating {
    let tally = Tally {
        star_counts: state.star_counts,
        recent_ratings: state.recent_ratings.clone(),
        comment_count: state.comment_count,
    };
    tally.rating(id, mark.as_ref().and_then(|player| player.stars))
}

#[expect(clippy::cast_precision_loss, reason = "counts stay far below 2^53")]
fn average(stars: i64, ratings: i64) -> Option<f64> {
    (ratings > 0).then(|| stars as f64 / ratings as f64)
}
