//! Offers ten times the load that can be served, whether or not earlier calls have been answered.
//!
//! One machine can't make ten times more votes than it can serve, so for that row Redis is slowed
//! down: it is stopped for 97 ms of every 100.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use plaudit_api::v1::{self, ArticleOrder, Vote};
use plaudit_testkit::{
    Client, Node, Options, Rpc, Signal, Stores,
    requests::{article, front_page, ranking, vote},
};
use tokio::{task::JoinSet, time::sleep};
use tonic::Code;

use crate::load::{Until, drive};

const ARTICLES: usize = 12_000;
const FLOOD: Duration = Duration::from_secs(20);

async fn slow_down_redis(stores: &Stores) -> ! {
    loop {
        stores.redis.signal(0, Signal::SIGSTOP);
        sleep(Duration::from_millis(97)).await;
        stores.redis.signal(0, Signal::SIGCONT);
        sleep(Duration::from_millis(2)).await;
    }
}

async fn capacity<R: Rpc + Send>(clients: &Arc<Vec<Client>>, request: fn(usize) -> R) -> f64 {
    let clients = clients.clone();
    let call = move |n: usize| {
        let client = clients[n % clients.len()].clone();
        async move { drop(client.call(request(n)).await) }
    };
    drive(128, Until::Elapsed(Duration::from_secs(4)), call).await.per_second
}

/// Starts calls at `rate`, and returns those that are still open and how many were started.
async fn flood<R: Rpc + Send>(
    clients: &[Client],
    request: fn(usize) -> R,
    rate: f64,
    served: &mut u32,
) -> (JoinSet<bool>, u32) {
    let (started, mut calls, mut offered) = (Instant::now(), JoinSet::new(), 0);
    while started.elapsed() < FLOOD {
        while f64::from(offered) < rate * started.elapsed().as_secs_f64()
            && started.elapsed() < FLOOD
        {
            let (client, request) =
                (clients[offered as usize % clients.len()].clone(), request(offered as usize));
            offered += 1;
            calls.spawn(async move {
                let outcome = client.try_call(request).await;
                outcome
                    .inspect_err(|status| assert_eq!(status.code(), Code::Unavailable, "{status}"))
                    .is_ok()
            });
        }
        while let Some(outcome) = calls.try_join_next() {
            *served += u32::from(outcome.unwrap());
        }
        sleep(Duration::from_millis(1)).await;
    }
    (calls, offered)
}

async fn row<R: Rpc + Send>(
    name: &str,
    node: &Node,
    request: fn(usize) -> R,
    slowed: Option<&Stores>,
) {
    let connections: Vec<_> = (0..8).map(|_| node.client()).collect();
    let clients = Arc::new(
        (0..1_009).map(|n| connections[n % 8].user(&format!("user-{n}"))).collect::<Vec<_>>(),
    );
    let (probe, mut served) = (node.client().user("probe"), 0);
    let under_load = async {
        let capacity = capacity(&clients, request).await;
        let probe = probe.clone();
        // The votes also keep the flood's pages from being served unchanged out of the process.
        let hot = drive(1, Until::Elapsed(FLOOD), move |n| {
            let probe = probe.clone();
            async move {
                let cast = vote(1, [Vote::Up, Vote::Down][n % 2]);
                drop(tokio::join!(
                    probe.try_call(front_page()),
                    probe.try_call(cast),
                    sleep(Duration::ZERO)
                ));
            }
        });
        (capacity, tokio::join!(flood(&clients, request, 10.0 * capacity, &mut served), hot))
    };
    let (capacity, ((open, offered), hot)) = tokio::select! {
        outcome = under_load => outcome,
        _ = async { slow_down_redis(slowed.unwrap()).await }, if slowed.is_some() => unreachable!(),
    };
    slowed.inspect(|stores| stores.redis.signal(0, Signal::SIGCONT));

    let ended = Instant::now();
    open.join_all().await;
    clients[0].call(request(0)).await;
    let per_second = |count| f64::from(count) / FLOOD.as_secs_f64();
    println!(
        "| {name} | {capacity:.0} | {:.0} | {:.0} | {:.0} | {} | {:.1} |",
        per_second(offered),
        per_second(served),
        hot.millis(0.99),
        node.memory_kb("VmHWM") / 1_024,
        ended.elapsed().as_secs_f64(),
    );
}

pub async fn run() {
    let (node, stores) = crate::start(Options::single()).await;
    let ada = node.client().user("ada");
    drive(128, Until::Count(ARTICLES), move |_| {
        let ada = ada.clone();
        async move { assert!(ada.post(article("A headline", &[])).await > 0) }
    })
    .await;
    node.client().admin().call(v1::FlushRequest {}).await;

    println!(
        "| Calls | Capacity a second | Offered | Served | Front page and vote, p99 ms | Peak MB | Seconds to recover |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let deep_page = |n: usize| {
        let (page_size, page) =
            (i32::try_from(50 + n % 51).unwrap(), i32::try_from(40 + n / 51 % 60).unwrap());
        v1::ListArticlesRequest {
            page_size,
            page,
            ..ranking("", [ArticleOrder::New, ArticleOrder::Top][n % 2])
        }
    };
    row("Deep pages by number", &node, deep_page, None).await;
    let cast = |n: usize| {
        vote(i64::try_from(1 + n % ARTICLES).unwrap(), [Vote::Up, Vote::Down][n / 7 % 2])
    };
    row("Votes, on a slowed Redis", &node, cast, Some(&stores)).await;
}
