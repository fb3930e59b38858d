//! Keeps a game's rating in step with its players' stars, and shows it.

use std::time::UNIX_EPOCH;

use plaudit_api::v1;
use plaudit_keys::{GameId, Stars};
use plaudit_store::Row;
use serde::{Deserialize, Serialize};

use crate::{Game, Player};

const DAY: i64 = 86_400 * 1_000_000;
const RECENT_DAYS: i64 = 30;

/// A UTC day since 1970, the ratings that were given on it and still stand, and their stars.
#[derive(Serialize, Deserialize)]
pub(crate) struct Day(i64, i64, i64);

impl Game {
    /// Replaces a player's rating with stars that were given at some time, or with none.
    pub fn rate(&mut self, player: &mut Player, rating: Option<(Stars, i64)>, now: i64) {
        for (rating, step) in [(player.stars.zip(player.rate_time), -1), (rating, 1)] {
            if let Some((stars, time)) = rating {
                self.count_rating(stars, time.div_euclid(DAY), step);
            }
        }
        (player.stars, player.rate_time) = rating.unzip();
        self.recent_ratings.retain(|Day(day, ..)| day + RECENT_DAYS > now / DAY);

        // Ten imagined three-star ratings keep one real five-star rating from topping the chart.
        let (ratings, stars) = self.totals();
        #[expect(clippy::cast_possible_truncation, reason = "the rank is the whole part")]
        let rank = average(stars + 30, ratings + 10).map(|weighted| (weighted * 1e15) as i64);
        self.rating_rank = rank.filter(|_| ratings > 0);
    }

    fn count_rating(&mut self, stars: Stars, day: i64, step: i64) {
        self.star_counts[stars.index()] += step;
        let (days, stars) = (&mut self.recent_ratings, step * i64::from(stars.get()));
        match days.binary_search_by_key(&day, |Day(day, ..)| *day) {
            Ok(at) => days[at] = Day(day, days[at].1 + step, days[at].2 + stars),
            Err(at) if step > 0 => days.insert(at, Day(day, step, stars)),
            Err(_) => {}
        }
    }

    /// How many ratings it has, and how many stars they give.
    fn totals(&self) -> (i64, i64) {
        let stars = self.star_counts.iter().zip(1..).map(|(count, stars)| count * stars);
        (self.star_counts.iter().sum(), stars.sum())
    }

    /// The rating as of today, for a reader who gave `my_stars`.
    pub fn rating(&self, id: &GameId, my_stars: Option<Stars>) -> v1::Rating {
        let today = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed() / 86_400;
        let recent = self.recent_ratings.iter().filter(|Day(day, ..)| day + RECENT_DAYS > today);
        let (recent_count, recent_stars) =
            recent.fold((0, 0), |sum, Day(_, ratings, stars)| (sum.0 + ratings, sum.1 + stars));
        let (rating_count, stars) = self.totals();
        v1::Rating {
            game_id: id.to_string(),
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
    state.rating(id, mark.as_ref().and_then(|player| player.stars))
}

#[expect(clippy::cast_precision_loss, reason = "counts stay far below 2^53")]
fn average(stars: i64, ratings: i64) -> Option<f64> {
    (ratings > 0).then(|| stars as f64 / ratings as f64)
}
