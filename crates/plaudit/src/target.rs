use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use plaudit_server::{Gatekeeping, Services};
use plaudit_store::Store;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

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

/// How the services behave.
#[derive(Clone)]
pub struct Settings {
    /// Who may call them, and how fast.
    pub gatekeeping: Gatekeeping,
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

/// Serves `target` until `stopping` is cancelled. A worker flushes after the last call has ended.
pub async fn serve(
    target: Target,
    listener: TcpListener,
    store: Store,
    settings: Settings,
    stopping: CancellationToken,
) -> Result<()> {
    let has = |part| target == part || target == Target::All;
    let limits = settings.gatekeeping.rate_limits;
    let mut services = Services::default();
    if has(Target::Articles) {
        plaudit_articles::register(
            &mut services,
            store.clone(),
            settings.vote_window,
            limits.posts,
        );
    }
    if has(Target::Groups) {
        plaudit_groups::register(&mut services, store.clone(), stopping.clone());
    }
    if has(Target::Comments) {
        plaudit_comments::register(&mut services, store.clone(), limits.comments, stopping.clone());
    }
    if has(Target::Games) {
        plaudit_games::register(&mut services, store.clone());
    }
    if has(Target::Writeback) {
        plaudit_writeback::register(&mut services, store.clone());
        plaudit_transfer::register(&mut services, store.clone());
    }

    tracing::info!(?target, address = %listener.local_addr()?, "serving");
    let drained = CancellationToken::new();
    let worker = has(Target::Writeback).then(|| {
        let (store, drained) = (store.clone(), drained.clone());
        tokio::spawn(async move {
            plaudit_writeback::work(&store, settings.flush_interval, &drained).await
        })
    });
    let guard = drained.drop_guard();
    let outcome =
        plaudit_server::serve(listener, services, settings.gatekeeping, store, stopping).await;
    drop(guard);
    if let Some(worker) = worker {
        worker.await?.context("the last flush failed, so its writes wait in Redis")?;
    }
    outcome.map_err(|error| anyhow!(error))
}
