//! Runs random calls against the services and against a plain in-memory model, with flushes, expiry
//! and wipes mixed in. The two must never differ. `PLAUDIT_TEST_SEED` picks another sequence.

mod articles;
mod comments;
mod games;
mod world;

use rand::RngExt;

use self::world::World;
use crate::prelude::*;

const STEPS: usize = 4_000;

async fn run(game_partitions: u8, seed: u64) {
    let seed = std::env::var("PLAUDIT_TEST_SEED").map_or(seed, |seed| seed.parse().unwrap());
    let site =
        Site::with(Options { game_partitions: Some(game_partitions), ..Options::default() }).await;
    let other = site.stores.replica().await;
    let mut world = World::new(&[&site, &other], seed);
    let (mut board, mut catalog, mut threads) = Default::default();

    for step in 0..STEPS {
        world.step = step;
        match world.rng.random_range(0..400) {
            0 => site.verify().await,
            1..3 => site.age_to(Aging::Flushed).await,
            3..5 => site.age_to(Aging::Expired).await,
            5 => {
                site.age_to(Aging::Wiped).await;
                world.forget_request_ids();
            }
            6..9 => site.stores.redis.expire().await,
            9..14 => site.stores.redis.expire_if(|_| world.rng.random_bool(0.3)).await,
            14..130 => articles::step(&mut world, &mut board).await,
            130..240 => games::step(&mut world, &mut catalog).await,
            _ => comments::step(&mut world, &mut catalog, &mut threads).await,
        }
    }
    world.check_coverage();
}

#[tokio::test]
async fn the_services_match_the_model_with_one_game_partition() {
    run(1, 1).await;
}

#[tokio::test]
async fn the_services_match_the_model_with_sixteen_game_partitions() {
    run(16, 2).await;
}
