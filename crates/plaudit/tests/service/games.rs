//! Shelves, charts and recent ratings.

use plaudit_keys::Partition;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::prelude::*;

const SHELVES: [Shelf; 4] = [Shelf::Downloaded, Shelf::Tried, Shelf::Liked, Shelf::Reviewed];

/// Checks that shelves, profiles, `my_shelves` and the games' counters tell the same story, and
/// returns how many entries the shelves have.
async fn check_agreement(site: &Site, users: &[Client]) -> usize {
    let games = site.scroll(chart(GameOrder::Popular), 100).await;
    let mut entries = Vec::new();
    for user in users {
        let profile = user.profile().await;
        let counts = [
            profile.downloaded_count,
            profile.tried_count,
            profile.liked_count,
            profile.reviewed_count,
        ];
        let seen = user.scroll(chart(GameOrder::Popular), 100).await;
        for (kind, count) in SHELVES.into_iter().zip(counts) {
            let mut listed = ids!(user.scroll(shelf(kind), 7).await);
            assert_eq!(usize::try_from(count), Ok(listed.len()));
            listed.sort_by(|a, b| b.cmp(a));
            assert_eq!(
                ids!(seen.iter().filter(|game| game.my_shelves().any(|it| it == kind)).cloned()),
                listed
            );
            entries.extend(listed.into_iter().map(|id| (id, kind)));
        }
    }
    for game in games {
        let count = |kind| {
            entries.iter().filter(|(id, it)| *id == game.id && *it == kind).map(|_| 1).sum::<i64>()
        };
        let counters = [game.download_count, game.trial_count, game.like_count];
        assert_eq!(
            counters,
            [Shelf::Downloaded, Shelf::Tried, Shelf::Liked].map(count),
            "{}",
            game.id
        );
    }
    entries.len()
}

#[tokio::test(flavor = "multi_thread")]
async fn shelves_profiles_and_counters_agree_under_concurrent_writers_and_a_partial_flush() {
    let site = Site::with(Options { game_partitions: Some(16), ..Options::default() }).await;
    let (other, admin) = (site.stores.replica().await, site.admin());
    let games: Vec<_> = (0..40).map(|n| format!("game-{n}")).collect();
    join_all(games.iter().map(|id| admin.call(game(id)))).await;
    let users = crowd(&site, 5);
    let write = async |seed: u64| {
        let mut rng = StdRng::seed_from_u64(seed);
        for _ in 0..60 {
            let user = users.choose(&mut rng).unwrap().through(if seed.is_multiple_of(2) {
                &site
            } else {
                &other
            });
            let (id, present) = (games.choose(&mut rng).unwrap(), rng.random_bool(0.7));
            match *SHELVES.choose(&mut rng).unwrap() {
                Shelf::Reviewed if present => drop(user.say(comment(id, "Words")).await),
                Shelf::Reviewed => {
                    user.call(delete_comment(id, user.say(comment(id, "Oops")).await)).await;
                }
                kind => drop(user.call(shelve(id, kind, present)).await),
            }
        }
    };
    let age = async {
        for _ in 0..5 {
            site.age_to(Aging::Expired).await;
        }
    };
    tokio::join!(join_all((0..12).map(write)), age);
    check_agreement(&site, &users).await;

    site.flush().await;
    join_all((12..24).map(write)).await;
    let written = check_agreement(&site, &users).await;
    for partition in (0..16).step_by(2) {
        site.services
            .store
            .flush(Partition::Games(partition), plaudit_store::Retention::Usual)
            .await
            .unwrap();
    }
    site.stores.redis.wipe().await;
    assert!(check_agreement(&site, &users).await < written, "the unflushed partitions lost writes");
    site.verify().await;
}

#[tokio::test]
async fn a_rating_is_recent_for_thirty_utc_days() {
    let site = Site::start().await;
    site.admin().call(game("g")).await;
    let users = crowd(&site, 3);
    users[0].call(rate("g", 1)).await;
    let recent = async || {
        let rating = site.rating("g").await;
        assert_eq!(site.page(chart(GameOrder::Popular)).await[0].rating.as_ref(), Some(&rating));
        (rating.recent_count, rating.recent_average)
    };
    let pass = async |days: i32| {
        site.rewrite(&format!(
            "UPDATE ratings SET rate_time = rate_time - interval '{days} days'; \
             UPDATE games SET recent_ratings = (SELECT jsonb_agg(jsonb_set(day, '{{0}}', to_jsonb(day[0]::int - {days}))) \
             FROM jsonb_array_elements(recent_ratings) day)"
        ))
        .await;
    };
    pass(28).await;
    users[1].call(rate("g", 5)).await;
    assert_eq!(recent().await, (2, Some(3.0)));
    pass(2).await;
    assert_eq!(recent().await, (1, Some(5.0)));

    users[0].call(rate("g", 1)).await;
    assert_eq!(recent().await, (1, Some(5.0)), "repeating a rating does not renew it");
    users[0].call(rate("g", 2)).await;
    assert_eq!(recent().await, (2, Some(3.5)));
    users[1].call(v1::ClearRatingRequest { game_id: "g".into() }).await;
    assert_eq!(recent().await, (1, Some(2.0)));
    pass(30).await;
    assert_eq!((recent().await, site.rating("g").await.average), ((0, None), Some(2.0)));
}

#[tokio::test]
async fn one_five_star_rating_does_not_top_the_chart() {
    at_every_age(async |site| {
        for (id, stars, count) in
            [("lucky", 5, 1), ("solid", 4, 20), ("poor", 1, 3), ("unrated", 0, 0)]
        {
            site.admin().call(game(id)).await;
            join_all(crowd(site, count).iter().map(|user| user.call(rate(id, stars)))).await;
            site.age().await;
        }
        assert_eq!(
            ids!(site.scroll(chart(GameOrder::TopRated), 2).await),
            ["solid", "lucky", "poor"]
        );
    })
    .await;
}
