//! Other users' calls while one with 50,000 votes and 50,000 comments is erased.

use std::time::{Duration, Instant};

use plaudit_api::v1::{self, Vote};
use plaudit_testkit::{
    Client, Options,
    requests::{article, comment, front_page, game, vote},
};

use crate::load::{Until, drive};

const EACH: usize = 50_000;

/// The longest that a vote and a front page take, one after the other, until `is_over`.
async fn slowest_until(client: &Client, is_over: impl Fn() -> bool) -> Duration {
    let mut slowest = Duration::ZERO;
    for cast in [Vote::Up, Vote::Down].into_iter().cycle().take_while(|_| !is_over()) {
        let started = Instant::now();
        client.call(vote(1, cast)).await;
        client.call(front_page()).await;
        slowest = slowest.max(started.elapsed());
    }
    slowest
}

pub async fn run() {
    let (node, _stores) = crate::start(Options::single()).await;
    let (admin, leaver, other) =
        (node.client().admin(), node.client().user("leaver"), node.client().user("other"));
    admin.call(game("g")).await;
    let writers = (other.clone(), leaver.clone());
    drive(128, Until::Count(EACH), move |_| {
        let (other, leaver) = writers.clone();
        async move {
            leaver.call(vote(other.post(article("A headline", &[])).await, Vote::Up)).await;
            leaver.say(comment("g", "A review")).await;
        }
    })
    .await;
    admin.call(v1::FlushRequest {}).await;

    let started = Instant::now();
    let erasure =
        tokio::spawn(async move { leaver.call(v1::EraseAccountRequest::default()).await });
    let during = slowest_until(&other, || erasure.is_finished()).await;
    let (records, took) = (erasure.await.unwrap().record_count, started.elapsed());
    let after = slowest_until(&other, || started.elapsed() > 2 * took).await;
    println!("| Records erased | Seconds | Slowest vote and page meanwhile, ms | Afterwards, ms |");
    println!("|--:|--:|--:|--:|");
    println!("| {records} | {} | {} | {} |", took.as_secs(), during.as_millis(), after.as_millis());
}
