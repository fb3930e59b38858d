//! The processes under test, and what can be done to them.

use std::sync::Arc;

use rand::{RngExt, rngs::StdRng};
use tokio::time::sleep;

use super::{
    clients::{Services, insist},
    history::History,
};
use crate::prelude::*;

const CACHE_TTL: Duration = Duration::from_millis(500);
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
/// Long enough for what a paused process read to be changed, flushed and expired.
const PAUSE: Duration = Duration::from_millis(2_500);
const TARGETS: [&str; 5] = ["articles", "groups", "comments", "comments", "games"];

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    KillService(usize),
    KillWorkersBeforeCommit,
    KillWorkersAfterCommit,
    PauseWorkersInAFlush,
    PauseALoad,
    CutAfterAScriptRan,
    KillPostgres,
    PostgresDown { seconds: u64 },
    KillRedis,
    EmptyScriptCache,
    FillRedis,
    WipeRedis,
    RestoreOldSnapshot,
    KillPrimary,
    KillPrimaryInAFlush,
    FreezePrimary,
    KillReplica,
    Reshard,
}

impl Fault {
    pub const ON_ONE_REDIS: &[Self] = &[
        Self::KillService(0),
        Self::KillService(1),
        Self::KillService(2),
        Self::KillService(4),
        Self::KillWorkersBeforeCommit,
        Self::KillWorkersAfterCommit,
        Self::PauseWorkersInAFlush,
        Self::PauseALoad,
        Self::CutAfterAScriptRan,
        Self::KillPostgres,
        Self::PostgresDown { seconds: 3 },
        Self::KillRedis,
        Self::EmptyScriptCache,
        Self::FillRedis,
        Self::WipeRedis,
        Self::RestoreOldSnapshot,
    ];
    pub const UNDER_SENTINEL: &[Self] =
        &[Self::KillPrimary, Self::KillPrimaryInAFlush, Self::FreezePrimary, Self::KillReplica];
    pub const IN_A_CLUSTER: &[Self] =
        &[Self::KillPrimary, Self::KillPrimaryInAFlush, Self::Reshard, Self::Reshard];
}

/// A process for each target, a second for comments, and two workers.
pub struct Rig {
    services: Vec<Node>,
    workers: Vec<Node>,
    pub stores: Stores,
    history: Arc<History>,
}

impl Rig {
    pub async fn start(options: Options, history: Arc<History>) -> Self {
        let stores = Stores::start(Options {
            cache_ttl: CACHE_TTL,
            flush_interval: FLUSH_INTERVAL,
            ..options
        })
        .await;
        let services = join_all(TARGETS.map(|target| stores.node(PLAUDIT, target))).await;
        let workers = join_all(["writeback"; 2].map(|target| stores.node(PLAUDIT, target))).await;
        Self { services, workers, stores, history }
    }

    pub fn services(&self) -> Services {
        let [articles, groups, first, second, games] =
            std::array::from_fn(|at| self.services[at].client());
        Services { articles, groups, comments: [first, second], games }
    }

    pub async fn flush(&self) {
        insist(&self.workers[0].client().admin(), v1::FlushRequest {}).await.unwrap();
    }

    /// What `plaudit verify` finds wrong. It is run again if a store is still too slow for it.
    pub async fn verify(&self) -> Option<String> {
        for _ in 0..2 {
            match self.stores.run(PLAUDIT, "verify").await {
                Err(error) if !error.contains("differences found") => println!("{error}"),
                outcome => return outcome.err(),
            }
        }
        self.stores.run(PLAUDIT, "verify").await.err()
    }

    /// Returns once the fault has been repaired, as an operator or a supervisor would.
    pub async fn inject(&mut self, fault: Fault, rng: &mut StdRng) {
        let Stores { redis, postgres, to_redis, to_postgres, .. } = &mut self.stores;
        match fault {
            Fault::KillService(at) => self.services[at].restart().await,
            Fault::KillWorkersBeforeCommit => {
                kill_at(&mut self.workers, &to_postgres.trap_request("COMMIT")).await
            }
            Fault::KillWorkersAfterCommit => {
                kill_at(&mut self.workers, &to_postgres.trap_reply("COMMIT")).await
            }
            Fault::PauseWorkersInAFlush => {
                let trap =
                    to_postgres.trap_reply(if rng.random() { "MERGE INTO" } else { "COMMIT" });
                trap.sprung().await;
                self.workers.iter().for_each(|worker| worker.signal(Signal::SIGSTOP));
                trap.release();
                sleep(PAUSE).await;
                self.workers.iter().for_each(|worker| worker.signal(Signal::SIGCONT));
            }
            Fault::PauseALoad => {
                let trap = to_postgres.trap_reply("to_json(found)");
                trap.sprung().await;
                sleep(PAUSE).await;
                trap.release();
            }
            Fault::CutAfterAScriptRan => {
                // Only a commit has this field.
                let trap = to_redis.trap_reply("changed");
                trap.sprung().await;
                trap.sever();
            }
            Fault::KillPostgres => postgres.restart().await,
            Fault::PostgresDown { seconds } => {
                postgres.kill();
                sleep(Duration::from_secs(seconds)).await;
                postgres.restart().await;
            }
            Fault::KillRedis => redis.restart(0).await,
            Fault::EmptyScriptCache => redis.run(0, &["SCRIPT", "FLUSH"]).await,
            Fault::FillRedis => {
                let limit = (redis.figure("used_memory").await * 9 / 10).to_string();
                redis.run::<()>(0, &["CONFIG", "SET", "maxmemory", &limit]).await;
                sleep(PAUSE).await;
                redis.run::<()>(0, &["CONFIG", "SET", "maxmemory", "0"]).await;
            }
            Fault::WipeRedis | Fault::RestoreOldSnapshot => self.destroy(fault, rng).await,
            _ => self.disturb_topology(fault, rng).await,
        }
    }

    /// Loses what was written after a flush. The history lets those writes be missing.
    async fn destroy(&mut self, fault: Fault, rng: &mut StdRng) {
        let snapshot = self.stores.redis.snapshot().await;
        self.history.await_progress().await;
        self.history.next_era();
        self.flush().await;
        sleep(Duration::from_millis(rng.random_range(20..300))).await;
        match fault {
            Fault::WipeRedis => self.stores.redis.wipe().await,
            _ => self.stores.redis.restore(&snapshot).await,
        }
        self.history.next_era();
    }

    async fn disturb_topology(&mut self, fault: Fault, rng: &mut StdRng) {
        let Stores { redis, to_postgres, .. } = &mut self.stores;
        let partition = if rng.random() { Partition::Articles } else { Partition::Games(0) };
        let key = &schema::HEAD.name(&()).key(partition);
        let primary = redis.holder_of(key).await;
        match fault {
            Fault::Reshard => redis.reshard(key).await,
            Fault::KillReplica => {
                let replica = (primary + 1) % 3;
                redis.kill(replica);
                self.history.await_progress().await;
                redis.restart(replica).await;
            }
            Fault::FreezePrimary => {
                redis.signal(primary, Signal::SIGSTOP);
                self.history.await_progress().await;
                redis.signal(primary, Signal::SIGCONT);
            }
            _ => {
                let trap = matches!(fault, Fault::KillPrimaryInAFlush)
                    .then(|| to_postgres.trap_request("COMMIT"));
                if let Some(trap) = &trap {
                    trap.sprung().await;
                }
                let primaries = redis.primaries().await.len();
                redis.kill(primary);
                eventually("a replica takes over", async || {
                    redis.primaries().await.len() == primaries
                })
                .await;
                trap.inspect(|trap| trap.release());
                self.history.await_progress().await;
                redis.restart(primary).await;
            }
        }
        redis.await_healthy().await;
    }
}

/// Kills and restarts the workers while one of them is held in `trap`.
async fn kill_at(workers: &mut [Node], trap: &Trap) {
    trap.sprung().await;
    workers.iter_mut().for_each(Node::kill);
    trap.sever();
    join_all(workers.iter_mut().map(Node::restart)).await;
}
