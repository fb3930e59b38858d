//! What each kind of write costs Redis, how fast a flush moves it, and what readers notice.

use std::time::{Duration, Instant};

use plaudit_keys::{Partition, schema};

use crate::{
    calls::ROWS,
    data::{Scale, Site},
    load::Until,
    traffic::{Call, List, Traffic},
};

/// Just short of the backlog that brings a flush forward.
const WRITES: u32 = 190_000;
const READERS: usize = 16;

pub async fn run() {
    let site = Site::start(Scale { articles: 100_000 }).await;
    let traffic = Traffic::new(&site, site.node.client().port).await;
    let read = async |time| {
        traffic.measure(Call::Page(List::Front), READERS, Until::Elapsed(time)).await.latency
    };
    let memory = async || site.stores.redis.figure("used_memory").await;
    let flush =
        async || assert_eq!(site.flush().await, i64::from(WRITES), "each write is a change");
    site.warm().await;
    site.stores.redis.run::<()>(0, &["CONFIG", "RESETSTAT"]).await;

    println!(
        "| Write | Made a second | Flushed a second | Redis bytes each \
         | First front page, ms | Its p99 ms, before | During the flush |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for &(name, call) in ROWS.iter().skip_while(|(_, call)| !matches!(call, Call::Vote)) {
        let before = memory().await;
        let made = traffic.measure(call, 128, Until::Count(WRITES as usize)).await.per_second;
        let waiting = memory().await;
        let first = traffic.measure(Call::Page(List::Front), 1, Until::Count(1)).await.millis(1.0);
        let calm = read(Duration::from_secs(1)).await;

        let mut busy = read(Duration::ZERO).await;
        let reading = async {
            loop {
                busy.add(read(Duration::from_millis(50)).await).unwrap();
            }
        };
        tokio::select! { () = flush() => {}, () = reading => {} }

        // Readers that never pause take a core, so the flush is timed with none.
        traffic.measure(call, 128, Until::Count(WRITES as usize)).await;
        let started = Instant::now();
        flush().await;
        let flushed = f64::from(WRITES) / started.elapsed().as_secs_f64();

        let bytes = waiting.saturating_sub(before) / u64::from(WRITES);
        let [calm, busy] = [calm, busy].map(|latency| {
            Duration::from_micros(latency.value_at_quantile(0.99)).as_secs_f64() * 1e3
        });
        println!(
            "| {name} | {made:.0} | {flushed:.0} | {bytes} | {first:.0} | {calm:.2} | {busy:.2} |"
        );
    }
    let peaks = [&site.node, &site.worker].map(|node| node.memory_kb("VmHWM") >> 10);
    println!("\nThe services' peak memory was {} MB, and the worker's {} MB.", peaks[0], peaks[1]);
    let votes = schema::VOTES.family.prefix(Partition::Articles);
    let sets: (u64, u64) =
        site.stores.redis.run(0, &["EVAL", include_str!("votes.lua"), "0", &votes]).await;
    println!("A flushed vote takes {} bytes of Redis.", sets.0 / sets.1);
    let times: redis::InfoDict = site.stores.redis.run(0, &["INFO", "latencystats"]).await;
    let scripts: String = times.get("latency_percentiles_usec_evalsha").unwrap();
    println!("Scripts took, in microseconds: {scripts}.");

    let replica = site.stores.node(std::env::current_exe().unwrap(), "all").await;
    let other = Traffic::new(&site, replica.client().port).await;
    let few_seconds = Until::Elapsed(Duration::from_secs(3));
    let views = [&traffic, &other].map(|it| it.measure(Call::View, 64, few_seconds));
    let [first, second] = futures_util::future::join_all(views).await.try_into().ok().unwrap();
    let (rates, p99) =
        ([first.per_second, second.per_second], first.millis(0.99).max(second.millis(0.99)));
    println!("Two replicas took {rates:.0?} views a second at once, with a p99 of {p99:.1} ms.");
    site.flush().await;

    let sustained = traffic.measure(Call::Vote, 128, Until::Elapsed(Duration::from_secs(30))).await;
    println!("Over 30 s, flushes included, it took {:.0} votes a second.", sustained.per_second);
}
