//! What each kind of write costs Redis, how fast a flush moves it, and what readers notice.

use std::time::{Duration, Instant};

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
    site.warm().await;
    site.stores.redis.run::<()>(0, &["CONFIG", "RESETSTAT"]).await;

    println!(
        "| Write | Made a second | Flushed a second | Redis bytes each, waiting | Once flushed \
         | Front page p99 ms, before | During the flush |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for &(name, call) in ROWS.iter().skip_while(|(_, call)| !matches!(call, Call::Vote)) {
        let before = memory().await;
        let made = traffic.measure(call, 128, Until::Count(WRITES as usize)).await.per_second;
        let (waiting, calm) = (memory().await, read(Duration::from_secs(1)).await);

        let (mut busy, started) = (read(Duration::ZERO).await, Instant::now());
        let reading = async {
            loop {
                busy.add(read(Duration::from_millis(50)).await).unwrap();
            }
        };
        let writes =
            tokio::select! { writes = site.flush() => writes, () = reading => unreachable!() };
        assert_eq!(writes, WRITES, "every write changed something");
        let disturbed = f64::from(WRITES) / started.elapsed().as_secs_f64();
        let released = memory().await;

        // Readers that never pause take a core, so the flush is also timed with none.
        traffic.measure(call, 128, Until::Count(WRITES as usize)).await;
        let started = Instant::now();
        let alone = f64::from(site.flush().await) / started.elapsed().as_secs_f64();

        let [waiting, released] =
            [waiting, released].map(|bytes| bytes.saturating_sub(before) / u64::from(WRITES));
        let [calm, busy] = [calm, busy].map(|latency| {
            Duration::from_micros(latency.value_at_quantile(0.99)).as_secs_f64() * 1e3
        });
        println!(
            "| {name} | {made:.0} | {alone:.0} ({disturbed:.0} beside the readers) | {waiting} | {released} \
             | {calm:.2} | {busy:.2} |"
        );
    }

    let sustained = traffic.measure(Call::Vote, 128, Until::Elapsed(Duration::from_secs(30))).await;
    println!(
        "\nOver 30 s, with the worker's flushes, it took {:.0} votes a second.",
        sustained.per_second
    );
    println!("Plaudit's peak memory was {} MB.", site.node.memory_kb("VmHWM") >> 10);
    let times: redis::InfoDict = site.stores.redis.run(0, &["INFO", "latencystats"]).await;
    let scripts: String = times.get("latency_percentiles_usec_evalsha").unwrap();
    println!("Scripts took, in microseconds: {scripts}.");
}
