//! The fault suite: real processes are killed, paused and cut off while clients write and read. Then
//! every acknowledged write must be in Postgres exactly once, no ID may have come twice, no read may
//! have missed an acknowledged write, and `plaudit verify` must be clean.
//!
//! `PLAUDIT_TEST_SEED` picks another order of faults and writes. `scripts/faults` runs the long one.

mod clients;
mod history;
mod inject;

use std::sync::Arc;

use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use tokio_util::sync::CancellationToken;

use self::{
    history::History,
    inject::{Fault, Rig},
};
use crate::prelude::*;

const CLIENTS: u64 = 24;

struct Report {
    faults: usize,
    writes: usize,
    violations: Vec<String>,
}

/// Injects each of `faults` so many times, in a random order, under load.
async fn run(options: Options, faults: &[Fault], rounds: usize) -> Report {
    let seed = std::env::var("PLAUDIT_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = StdRng::seed_from_u64(seed);
    let topology = options.topology;
    let (history, done) = (Arc::new(History::default()), CancellationToken::new());
    let mut rig = Rig::start(options, history.clone()).await;
    let services = rig.services();
    clients::create_games(&services, &rig).await;
    let client =
        |n| clients::run(services.clone(), history.clone(), seed * CLIENTS + n, done.clone());
    let clients = join_all((0..CLIENTS).map(|n| tokio::spawn(client(n))));

    let mut plan = faults.repeat(rounds);
    plan.shuffle(&mut rng);
    for &fault in &plan {
        history.await_progress().await;
        println!("{topology:?}: {fault:?} after {} writes", history.len());
        rig.inject(fault, &mut rng).await;
    }
    history.await_progress().await;
    let mut violations = Vec::from_iter(rig.stores.run(PLAUDIT, "verify").await.err());
    done.cancel();
    clients.await.into_iter().for_each(Result::unwrap);

    violations.extend(rig.stores.run(PLAUDIT, "verify").await.err());
    violations.extend(history.check(&rig.stores.postgres).await);
    println!("{topology:?}: {} faults, {}", plan.len(), history.summary());
    Report { faults: plan.len(), writes: history.len(), violations }
}

async fn survive(topology: Topology, faults: &[Fault], rounds: usize) -> Report {
    let report = run(Options { topology, ..Options::default() }, faults, rounds).await;
    assert!(
        report.violations.is_empty(),
        "{:#?}",
        &report.violations[..report.violations.len().min(20)]
    );
    report
}

#[tokio::test(flavor = "multi_thread")]
async fn one_redis_loses_nothing() {
    survive(Topology::Single, Fault::ON_ONE_REDIS, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_loses_nothing() {
    survive(Topology::Sentinel, Fault::UNDER_SENTINEL, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_loses_nothing() {
    survive(Topology::ReplicatedCluster, Fault::IN_A_CLUSTER, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_suite_sees_the_loss_when_redis_has_no_append_only_file() {
    let options = Options {
        redis_settings: "appendonly no".into(),
        redis_managed: true,
        ..Options::single()
    };
    let violations = run(options, &[Fault::KillRedis], 3).await.violations;
    assert!(
        violations.iter().any(|violation| violation.contains("is in Postgres 0 times")),
        "{violations:#?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes about ten minutes; `scripts/faults` runs it"]
async fn a_long_run_loses_nothing() {
    let outage =
        [Fault::ON_ONE_REDIS.repeat(10), vec![Fault::PostgresDown { seconds: 60 }]].concat();
    let reports = tokio::join!(
        survive(Topology::Single, &outage, 1),
        survive(Topology::Sentinel, Fault::UNDER_SENTINEL, 8),
        survive(Topology::ReplicatedCluster, Fault::IN_A_CLUSTER, 8),
    );
    let reports = <[Report; 3]>::from(reports);
    let (faults, writes) =
        reports.iter().fold((0, 0), |sum, it| (sum.0 + it.faults, sum.1 + it.writes));
    println!("{faults} faults, {writes} acknowledged writes");
    assert!(faults >= 200 && writes >= 1_000_000);
}
