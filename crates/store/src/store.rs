use std::{num::NonZeroU8, ops::Deref, sync::Arc, time::Duration};

use foldhash::HashMap;
use futures_util::{TryStreamExt, future::try_join_all, stream};
use plaudit_keys::{GameId, GamePartitions, Partition};

use crate::{
    Result, Schema,
    batcher::{Batcher, Limits},
    gate::Gate,
    lists, marks,
    misses::Misses,
    postgres::{Installation, Postgres, bounded, composed},
    recent::Recent,
    records,
    redis::{Link, Topology},
    script::Runner,
    write::Writers,
};

/// Where the stores are, and how they are used.
#[derive(Clone)]
pub struct Config {
    /// One Redis, Sentinel or a cluster.
    pub redis_url: String,
    /// The operator vouches that Redis is replicated, so it needs no append-only file.
    pub redis_managed: bool,
    /// The Postgres database.
    pub database_url: String,
    /// How long flushed, unused data stays in Redis.
    pub cache_ttl: Duration,
    /// `None` for what the installation has, or a new one's default.
    pub game_partitions: Option<NonZeroU8>,
}

/// A handle on Redis and Postgres. Clones share their connections and batches.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

#[doc(hidden)]
pub struct Shared {
    pub(crate) cache_ttl: Duration,
    pub(crate) installation: Installation,
    pub(crate) postgres: Postgres,
    pub(crate) schemas: Vec<&'static Schema>,
    pub(crate) merges: Gate,
    /// Exports and erasures of users, each of which flushes everything.
    pub(crate) accounts: Gate,
    pub(crate) runner: Runner,
    pub(crate) writers: Writers,
    pub(crate) recent: Recent,
    pub(crate) misses: Misses,
    pub(crate) openings: Batcher<Partition, (), ()>,
    pub(crate) leases: Batcher<Partition, (), ()>,
    pub(crate) record_loads: records::Loads,
    pub(crate) size_loads: lists::SizeLoads,
    pub(crate) mark_loads: marks::Loads,
    links: HashMap<Partition, Link>,
}

impl Store {
    /// Connects, migrates Postgres, checks Redis and opens every partition. A flush writes
    /// `schemas` in the order given.
    pub async fn connect(config: &Config, schemas: &[&'static Schema]) -> Result<Self> {
        let topology = Arc::new(Topology::parse(&config.redis_url)?);
        let link = |partition| Link::new(topology.clone(), partition, config);
        // A wrong Redis is refused before it can fix a new database's number of partitions.
        link(Partition::Articles).memory_percent().await?;
        let default_partitions = if topology.is_cluster() { 16 } else { 1 };
        let (postgres, installation) = Postgres::connect(config, default_partitions).await?;
        let store = Self(Arc::new(Shared {
            cache_ttl: config.cache_ttl,
            links: partitions(installation.game_partitions).map(|it| (it, link(it))).collect(),
            recent: Recent::new(partitions(installation.game_partitions)),
            writers: Writers::default(),
            misses: Misses::default(),
            installation,
            postgres,
            schemas: schemas.to_vec(),
            merges: lists::merges(),
            accounts: Gate::new(2, 16),
            runner: Runner::default(),
            openings: Batcher::new("take an epoch", Limits::serial(usize::MAX)),
            leases: Batcher::new("lease IDs", Limits::serial(usize::MAX)),
            record_loads: records::loads(),
            size_loads: lists::size_loads(),
            mark_loads: marks::loads(),
        }));
        // Even a partition that is being served must belong to this database, in its epoch.
        for partition in store.partitions() {
            store.open(partition).await?;
        }
        Ok(store)
    }

    /// Succeeds if every partition is being served.
    pub async fn check(&self) -> Result<()> {
        let check = |partition| async move { self.stamp(partition).await.map(drop) };
        stream::iter(self.partitions().map(Ok)).try_for_each_concurrent(4, check).await
    }

    /// Whether nothing has ever been written or restored.
    pub async fn is_unused(&self) -> Result<bool> {
        let stamps = try_join_all(self.partitions().map(|partition| self.stamp(partition))).await?;
        let has_rows =
            self.archived().into_iter().map(|it| format!("EXISTS (SELECT FROM {})", it.table));
        let sql = format!("SELECT {}", has_rows.collect::<Vec<_>>().join(" OR "));
        let has_rows: bool =
            bounded(sqlx::query_scalar(composed(sql)).fetch_one(&self.postgres.loads)).await?;
        Ok(!has_rows && stamps.iter().all(|stamp| stamp.sequence == 0))
    }

    /// Every partition.
    pub fn partitions(&self) -> impl Iterator<Item = Partition> + use<> {
        partitions(self.game_partitions())
    }

    /// How the games are spread.
    pub fn game_partitions(&self) -> GamePartitions {
        self.installation.game_partitions
    }

    /// Where a game lives.
    pub fn partition_of(&self, game: &GameId) -> Partition {
        self.game_partitions().of(game)
    }

    pub(crate) fn link(&self, partition: Partition) -> &Link {
        &self.links[&partition]
    }
}

fn partitions(games: GamePartitions) -> impl Iterator<Item = Partition> {
    std::iter::once(Partition::Articles).chain(games.iter())
}

impl Deref for Store {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}
