use std::{future::pending, time::Duration};

use anyhow::{Context, Result, anyhow};
use plaudit_server::{Edge, Health, Services};
use plaudit_store::Store;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

/// What one process serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// Articles and votes
    Articles,
    /// Groups and rankings
    Groups,
    /// Comments and ratings
    Comments,
    /// Games and shelves
    Games,
    /// The worker that flushes to Postgres, and accounts
    Writeback,
    /// All of them in one process
    All,
}

impl Target {
    fn has(self, part: Self) -> bool {
        self == part || self == Self::All
    }
}

/// Where a process is reached.
pub struct Listeners {
    /// By clients.
    pub grpc: TcpListener,
    /// By Prometheus and by probes.
    pub metrics: Option<TcpListener>,
}

/// How the services behave.
#[derive(Clone)]
pub struct Settings {
    /// How they meet their clients.
    pub edge: Edge,
    /// How long they go on serving after they have reported that they stop.
    pub drain_delay: Duration,
    /// How often the worker flushes.
    pub flush_interval: Duration,
    /// How long a new article takes votes.
    pub vote_window: Duration,
}

/// Connects to the stores, with the schema of every feature.
pub async fn connect(config: &plaudit_store::Config) -> plaudit_store::Result<Store> {
    Store::connect(
        config,
        &[&plaudit_board::SCHEMA, &plaudit_catalog::SCHEMA, &plaudit_comments::SCHEMA],
    )
    .await
}

/// Serves `target` until `stopping` is cancelled. Then it reports that, goes on for the drain delay
/// and finishes its calls. A worker flushes after the last call has ended.
pub async fn serve(
    target: Target,
    listeners: Listeners,
    store: Store,
    settings: Settings,
    stopping: CancellationToken,
) -> Result<()> {
    let (closing, drained) = (CancellationToken::new(), CancellationToken::new());
    let services = services(target, &store, &settings, &closing);
    let Settings { edge, drain_delay, flush_interval, .. } = settings;
    let (health, mut registry) = (Health::of(&services).await, Registry::with_prefix("plaudit"));
    let address = listeners.grpc.local_addr()?;
    let server =
        plaudit_server::serve(listeners.grpc, services, edge, &health, &mut registry, &closing);
    let server = server.map_err(|error| anyhow!(error))?;
    tracing::info!(?target, %address, "serving");

    let worker = target.has(Target::Writeback).then(|| {
        let (store, drained) = (store.clone(), drained.clone());
        tokio::spawn(async move { plaudit_writeback::work(&store, flush_interval, &drained).await })
    });
    let guard = drained.drop_guard();
    let serving = async {
        let outcome = server.await;
        drop(guard);
        if let Some(worker) = worker {
            worker.await?.context("the last flush failed, so its writes wait in Redis")?;
        }
        outcome.map_err(|error| anyhow!(error))
    };
    // A server is healthy while Redis serves every partition. It does not need Postgres for that.
    let lifetime = async {
        let is_serving = || async { store.check().await.is_ok() };
        stopping.run_until_cancelled(health.follow(is_serving)).await;
        health.report(false).await;
        tokio::time::sleep(drain_delay).await;
        closing.cancel();
        pending().await
    };
    let monitoring = async {
        let Some(listener) = listeners.metrics else { return pending().await };
        store.register(&mut registry);
        let gauges = target.has(Target::Writeback).then(|| {
            let observing =
                plaudit_writeback::observe(store.clone(), flush_interval, &mut registry);
            AbortOnDropHandle::new(tokio::spawn(observing))
        });
        let outcome = plaudit_server::monitor(listener, registry, &health).await;
        drop(gauges);
        outcome.map_err(|error| anyhow!(error))
    };
    tokio::select! {
        outcome = serving => outcome,
        outcome = lifetime => outcome,
        outcome = monitoring => outcome,
    }
}

fn services(
    target: Target,
    store: &Store,
    settings: &Settings,
    closing: &CancellationToken,
) -> Services {
    let (mut services, limits) = (Services::default(), settings.edge.rate_limits);
    if target.has(Target::Articles) {
        plaudit_articles::register(
            &mut services,
            store.clone(),
            settings.vote_window,
            limits.posts,
        );
    }
    if target.has(Target::Groups) {
        plaudit_groups::register(&mut services, store.clone(), closing.clone());
    }
    if target.has(Target::Comments) {
        plaudit_comments::register(&mut services, store.clone(), limits.comments, closing.clone());
    }
    if target.has(Target::Games) {
        plaudit_games::register(&mut services, store.clone());
    }
    if target.has(Target::Writeback) {
        plaudit_writeback::register(&mut services, store.clone());
        plaudit_transfer::register(&mut services, store.clone());
    }
    services
}
