//! The model of games, ratings and shelves.

use std::collections::BTreeMap;

use rand::RngExt;

use super::world::{Outcome, USERS, World, count, ranked, require};
use crate::prelude::*;

#[derive(Default)]
pub struct Catalog(BTreeMap<String, Game>);

#[derive(Default)]
pub struct Game {
    /// What only upserts and views set.
    pub set: v1::Game,
    pub stars: BTreeMap<&'static str, i32>,
    /// The step at which it went on each shelf.
    pub shelved: BTreeMap<(&'static str, Shelf), usize>,
    pub comment_count: i64,
}

impl Game {
    fn rating(&self, user: &str) -> v1::Rating {
        let (total, ratings) = self.totals();
        let average = (ratings > 0).then(|| f64::from(total) / f64::from(ratings));
        v1::Rating {
            game_id: self.set.id.clone(),
            average,
            rating_count: ratings.into(),
            star_counts: (1..=5)
                .map(|stars| count(self.stars.values().filter(|&&it| it == stars)))
                .collect(),
            comment_count: self.comment_count,
            recent_average: average,
            recent_count: ratings.into(),
            my_stars: self.stars.get(user).copied(),
        }
    }

    fn totals(&self) -> (i32, i32) {
        self.stars.values().fold((0, 0), |(total, ratings), stars| (total + stars, ratings + 1))
    }

    fn seen_by(&self, user: &str) -> v1::Game {
        let on = |shelf| count(self.shelved.keys().filter(|(_, it)| *it == shelf));
        v1::Game {
            download_count: on(Shelf::Downloaded),
            trial_count: on(Shelf::Tried),
            like_count: on(Shelf::Liked),
            rating: Some(self.rating(user)),
            my_shelves: self
                .shelved
                .keys()
                .filter(|(it, _)| *it == user)
                .map(|&(_, shelf)| shelf.into())
                .collect(),
            ..self.set.clone()
        }
    }

    pub fn unlocked(&mut self) -> Outcome<&mut Self> {
        require(!self.set.comments_locked, "COMMENTS_LOCKED").map(|()| self)
    }
}

impl Catalog {
    pub fn find(&mut self, id: &str) -> Outcome<&mut Game> {
        self.0.get_mut(id).ok_or("GAME_NOT_FOUND")
    }

    /// The games that have a rank, by it.
    fn list(&self, user: &str, rank: impl Fn(&Game) -> Option<i64>) -> Vec<v1::Game> {
        let games = self.0.iter().filter_map(|(id, game)| Some(((rank(game)?, id), game)));
        ranked(games, |it| it.0).into_iter().map(|(_, game)| game.seen_by(user)).collect()
    }

    fn shelf(&self, viewer: &str, owner: &'static str, shelf: Shelf) -> Vec<v1::Game> {
        self.list(viewer, |game| {
            game.shelved.get(&(owner, shelf)).map(|&step| step.try_into().unwrap())
        })
    }
}

/// Half of the time one of two busy games, and otherwise one of many.
pub fn some_game(world: &mut World) -> String {
    let number =
        if world.chance(0.5) { world.pick(&[0, 0, 0, 1]) } else { world.rng.random_range(0..90) };
    format!("game-{number}")
}

pub async fn step(world: &mut World, catalog: &mut Catalog) {
    let id = some_game(world);
    if world.chance(if catalog.0.contains_key(&id) { 0.08 } else { 0.7 }) {
        return upsert(world, catalog, id).await;
    }
    world.cast(Some("ada"));
    if world.chance(0.55) {
        write(world, catalog, &id).await;
    } else {
        read(world, catalog, &id).await;
    }
}

async fn upsert(world: &mut World, catalog: &mut Catalog, game_id: String) {
    world.cast(Some("admin"));
    let request = v1::UpsertGameRequest {
        game_id,
        title: world.maybe(&["Title", "Other"]).map(Into::into),
        recommend_weight: world.maybe(&[0, 1, 1, 2, i32::MAX]),
        comments_locked: world.maybe(&[false, false, false, false, false, true]),
    };
    let model = |world: &mut World, request: &v1::UpsertGameRequest, _| {
        require(world.caller()? == "admin", "ROLE_REQUIRED")?;
        let game = catalog.0.entry(request.game_id.clone()).or_default();
        game.set = v1::Game {
            id: request.game_id.clone(),
            title: request.title.clone().unwrap_or(game.set.title.clone()),
            recommend_weight: request.recommend_weight.unwrap_or(game.set.recommend_weight),
            comments_locked: request.comments_locked.unwrap_or(game.set.comments_locked),
            ..game.set.clone()
        };
        Ok(v1::UpsertGameResponse { game: Some(game.seen_by("admin")) })
    };
    world.check(request, model).await;
}

async fn write(world: &mut World, catalog: &mut Catalog, id: &str) {
    match world.rng.random_range(0..10) {
        0..2 => {
            let request = v1::RecordViewRequest {
                request_id: world.request_id(),
                ..view(id, world.pick(&[0, 1, 1, 5]))
            };
            let model = |world: &mut World, request: &v1::RecordViewRequest, _| {
                require(world.caller()? == "admin" || request.count <= 1, "ROLE_REQUIRED")?;
                let scope = &format!("view {id}");
                if let Some(popularity) = world.recall(scope, &request.request_id) {
                    return Ok(v1::RecordViewResponse { popularity });
                }
                let game = &mut catalog.find(id)?.set;
                game.popularity += request.count.max(1);
                world.remember(scope, &request.request_id, game.popularity);
                Ok(v1::RecordViewResponse { popularity: game.popularity })
            };
            world.check(request, model).await;
        }
        2..5 => {
            let stars = world.rng.random_range(1..=5);
            let model = |world: &mut World, _: &_, _| {
                let (user, game) = (world.caller()?, catalog.find(id)?.unlocked()?);
                game.stars.insert(user, stars);
                Ok(v1::RateGameResponse { rating: Some(game.rating(user)) })
            };
            world.check(rate(id, stars), model).await;
        }
        5 => {
            let model = |world: &mut World, _: &_, _| {
                let (user, game) = (world.caller()?, catalog.find(id)?);
                game.stars.remove(user);
                Ok(v1::ClearRatingResponse { rating: Some(game.rating(user)) })
            };
            world.check(v1::ClearRatingRequest { game_id: id.into() }, model).await;
        }
        _ => {
            let (shelf, present) =
                (world.pick(&[Shelf::Downloaded, Shelf::Tried, Shelf::Liked]), world.chance(0.7));
            let model = |world: &mut World, _: &_, _| {
                let (user, game) = (world.caller()?, catalog.find(id)?);
                if present {
                    game.shelved.entry((user, shelf)).or_insert(world.step);
                } else {
                    game.shelved.remove(&(user, shelf));
                }
                Ok(v1::SetShelfResponse { game: Some(game.seen_by(user)) })
            };
            world.check(shelve(id, shelf, present), model).await;
        }
    }
}

async fn read(world: &mut World, catalog: &mut Catalog, id: &str) {
    let user = world.user;
    let game = catalog.find(id).map(|game| game.seen_by(user));
    let game_ids: Vec<_> = (0..6).map(|_| some_game(world)).collect();
    let games = game_ids.iter().filter_map(|id| Some(catalog.0.get(id)?.seen_by(user)));
    let asked = if world.chance(0.7) { "" } else { world.pick(&USERS) };
    let owner = if asked.is_empty() { user } else { asked };
    let allowed =
        world.caller().and_then(|_| require(owner == user || user == "admin", "NOT_OWNER"));

    match world.rng.random_range(0..12) {
        0 => {
            world
                .check(get_game(id), |_, _, _| Ok(v1::GetGameResponse { game: Some(game?) }))
                .await;
        }
        1 => {
            world
                .check(get_rating(id), |_, _, _| Ok(v1::GetRatingResponse { rating: game?.rating }))
                .await;
        }
        2 => {
            let expected = v1::BatchGetGamesResponse { games: games.collect() };
            world.check(v1::BatchGetGamesRequest { game_ids }, |_, _, _| Ok(expected)).await;
        }
        3 => {
            let expected = v1::BatchGetRatingsResponse {
                ratings: games.filter_map(|game| game.rating).collect(),
            };
            world.check(v1::BatchGetRatingsRequest { game_ids }, |_, _, _| Ok(expected)).await;
        }
        4 => {
            let [downloaded_count, tried_count, liked_count, reviewed_count] =
                [Shelf::Downloaded, Shelf::Tried, Shelf::Liked, Shelf::Reviewed]
                    .map(|it| count(catalog.shelf(user, owner, it)));
            let profile = v1::GetProfileResponse {
                downloaded_count,
                tried_count,
                liked_count,
                reviewed_count,
            };
            world
                .check(v1::GetProfileRequest { user: asked.into() }, |_, _, _| {
                    allowed.map(|()| profile)
                })
                .await;
        }
        5..8 => {
            let kind =
                world.pick(&[Shelf::Downloaded, Shelf::Tried, Shelf::Liked, Shelf::Reviewed]);
            let list = allowed.map(|()| catalog.shelf(user, owner, kind));
            world
                .check_list(v1::ListShelfRequest { user: asked.into(), ..shelf(kind) }, list)
                .await;
        }
        _ => {
            let order =
                world.pick(&[GameOrder::Unspecified, GameOrder::Popular, GameOrder::TopRated]);
            let list = catalog.list(user, |game| match (order, game.totals()) {
                (GameOrder::Popular, _) => Some(game.set.popularity),
                (GameOrder::TopRated, (_, 0)) => None,
                (GameOrder::TopRated, (total, ratings)) => {
                    Some(i64::from(total + 30) * 1_000_000 / i64::from(ratings + 10))
                }
                _ => Some(game.set.recommend_weight.into()).filter(|&weight| weight > 0),
            });
            world.check_list(chart(order), Ok(list)).await;
        }
    }
}
