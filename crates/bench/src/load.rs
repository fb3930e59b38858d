//! Keeps a number of calls in flight and measures them.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use hdrhistogram::Histogram;

pub struct Measured {
    pub per_second: f64,
    /// In microseconds.
    pub latency: Histogram<u64>,
}

/// When a run ends.
#[derive(Clone, Copy)]
pub enum Until {
    Elapsed(Duration),
    Count(usize),
}

/// Runs `call` with 0, 1, 2 and so on, `in_flight` at a time.
pub async fn drive<Call>(
    in_flight: usize,
    until: Until,
    call: impl Fn(usize) -> Call + Send + Sync + 'static,
) -> Measured
where
    Call: Future<Output = ()> + Send,
{
    let (shared, started) = (Arc::new((call, AtomicUsize::new(0))), Instant::now());
    let workers = (0..in_flight).map(|_| {
        let shared = shared.clone();
        tokio::spawn(async move {
            let mut latencies = Vec::new();
            loop {
                let (n, sent) = (shared.1.fetch_add(1, Relaxed), Instant::now());
                match until {
                    Until::Elapsed(limit) if sent - started >= limit => return latencies,
                    Until::Count(limit) if n >= limit => return latencies,
                    _ => shared.0(n).await,
                }
                latencies.push(u64::try_from(sent.elapsed().as_micros()).unwrap());
            }
        })
    });
    let latencies = join_all(workers).await;
    let elapsed = started.elapsed().as_secs_f64();
    let mut latency = Histogram::new(3).unwrap();
    for micros in latencies.into_iter().flat_map(Result::unwrap) {
        latency.record(micros).unwrap();
    }
    Measured { per_second: f64::from(u32::try_from(latency.len()).unwrap()) / elapsed, latency }
}

impl Measured {
    /// A quantile of the latency, in milliseconds.
    pub fn millis(&self, quantile: f64) -> f64 {
        Duration::from_micros(self.latency.value_at_quantile(quantile)).as_secs_f64() * 1e3
    }
}
