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

const CLIENTS: u64 = if cfg!(debug_assertions) { 24 } else { 128 };

struct Report {
    faults: usize,
    writes: usize,
    violations: Vec<String>,
}

/// Injects `faults` in a random order, under load. `offset` is added to the seed.
async fn run(options: Options, faults: &[Fault], offset: u64) -> Report {
    let seed = std::env::var("PLAUDIT_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()) + offset;
    let mut rng = StdRng::seed_from_u64(seed);
    let topology = options.topology;
    let (history, done) = (Arc::new(History::default()), CancellationToken::new());
    let mut rig = Rig::start(options, history.clone()).await;
    let services = rig.services();
    clients::create_games(&services, &rig).await;
    let client =
        |n| clients::run(services.clone(), history.clone(), seed * CLIENTS + n, done.clone());
    let clients = join_all((0..CLIENTS).map(|n| tokio::spawn(client(n))));

    let mut plan = faults.to_vec();
    plan.shuffle(&mut rng);
    for &fault in &plan {
        history.await_progress().await;
        println!("{topology:?}: {fault:?} after {} writes", history.len());
        rig.inject(fault, &mut rng).await;
    }
    history.await_progress().await;
    let mut violations = Vec::from_iter(rig.verify().await);
    done.cancel();
    clients.await.into_iter().for_each(Result::unwrap);

    violations.extend(rig.verify().await);
    violations.extend(history.check(&rig.stores.postgres).await);
    println!("{topology:?}: {} faults, {}", plan.len(), history.summary());
    Report { faults: plan.len(), writes: history.len(), violations }
}

async fn survive(topology: Topology, faults: &[Fault], offset: u64) -> Report {
    let report = run(Options { topology, ..Options::default() }, faults, offset).await;
    assert!(
        report.violations.is_empty(),
        "{:#?}",
        &report.violations[..report.violations.len().min(20)]
    );
    report
}

#[tokio::test(flavor = "multi_thread")]
async fn one_redis_loses_nothing() {
    survive(Topology::Single, Fault::ON_ONE_REDIS, 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_loses_nothing() {
    survive(Topology::Sentinel, Fault::UNDER_SENTINEL, 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_loses_nothing() {
    survive(Topology::ReplicatedCluster, Fault::IN_A_CLUSTER, 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_suite_sees_the_loss_when_redis_has_no_append_only_file() {
    let options = Options {
        redis_settings: "appendonly no".into(),
        redis_managed: true,
        ..Options::single()
    };
    let violations = run(options, &[Fault::KillRedis; 3], 0).await.violations;
    assert!(
        violations.iter().any(|violation| violation.contains("is in Postgres 0 times")),
        "{violations:#?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes 15 to 30 minutes; `scripts/faults` runs it"]
async fn a_long_run_loses_nothing() {
    let replicated = [
        (Topology::Sentinel, Fault::UNDER_SENTINEL),
        (Topology::ReplicatedCluster, Fault::IN_A_CLUSTER),
    ];
    let mut reports =
        join_all(replicated.map(|(topology, faults)| async move {
            survive(topology, &faults.repeat(2), 0).await
        }))
        .await;
    // While one site waits out a fault, the others keep the machine busy.
    let usual = Fault::ON_ONE_REDIS.repeat(4);
    let with_outage = [&usual[..], &[Fault::PostgresDown { seconds: 60 }]].concat();
    reports.extend(
        join_all(
            [(&usual, 0), (&usual, 1), (&with_outage, 2)]
                .map(|(faults, n)| survive(Topology::Single, faults, n)),
        )
        .await,
    );
    let (faults, writes) =
        reports.iter().fold((0, 0), |sum, it| (sum.0 + it.faults, sum.1 + it.writes));
    println!("{faults} faults, {writes} acknowledged writes");
    assert!(faults >= 200 && writes >= 1_000_000);
}
