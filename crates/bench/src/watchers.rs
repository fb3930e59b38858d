//! What watchers of one game cost Redis, and how late the last of them sees a new rating.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plaudit_api::v1;
use plaudit_testkit::{
    Options,
    requests::{game, rate},
};

const ROUNDS: u32 = 10;

pub async fn run() {
    let (node, stores) = crate::start(Options::single()).await;
    let client = node.client();
    println!("| Watchers | Slowest of {ROUNDS} updates, ms | Redis commands a second |");
    println!("|--:|--:|--:|");
    for watchers in [10, 5_000] {
        let game_id = watchers.to_string();
        client.admin().call(game(&game_id)).await;
        let watch = |_| client.watch(v1::WatchRatingRequest { game_id: game_id.clone() });
        let mut streams: Vec<_> =
            join_all((0..watchers).map(watch)).await.into_iter().map(Result::unwrap).collect();
        join_all(streams.iter_mut().map(tonic::Streaming::message)).await;

        let (commands, mut slowest) =
            (stores.redis.figure("total_commands_processed").await, Duration::ZERO);
        for round in 1..=ROUNDS {
            let started = Instant::now();
            client.user(&round.to_string()).call(rate(&game_id, 5)).await;
            for update in join_all(streams.iter_mut().map(tonic::Streaming::message)).await {
                assert_eq!(update.unwrap().unwrap().rating.unwrap().rating_count, i64::from(round));
            }
            slowest = slowest.max(started.elapsed());
            tokio::time::sleep(Duration::from_secs(1).saturating_sub(started.elapsed())).await;
        }
        let commands = stores.redis.figure("total_commands_processed").await - commands;
        println!("| {watchers} | {} | {} |", slowest.as_millis(), commands / u64::from(ROUNDS));
    }
}
