//! Redis on its own, under Sentinel or as a cluster, with the means to break it.

mod cluster;
mod sentinel;

use std::path::{Path, PathBuf};

use nix::sys::signal::{Signal, kill};
use plaudit_keys::schema;
use plaudit_local::{Process, Redis};
use redis::{AsyncConnectionConfig, FromRedisValue, RedisResult, aio::MultiplexedConnection};

use crate::{
    Certificates, eventually,
    node::{end, pid},
    reserve_port,
};

pub(crate) const PASSWORD: &str = "redis-password";

/// How Redis is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// One server.
    Single,
    /// A primary, two replicas and three sentinels.
    Sentinel,
    /// Three primaries.
    Cluster,
    /// Three primaries with a replica each.
    ReplicatedCluster,
}

impl Topology {
    /// What `PLAUDIT_TEST_REDIS` asks for: `single` (the default), `sentinel` or `cluster`.
    pub fn from_environment() -> Self {
        match std::env::var("PLAUDIT_TEST_REDIS").as_deref() {
            Err(_) | Ok("single") => Self::Single,
            Ok("sentinel") => Self::Sentinel,
            Ok("cluster") => Self::Cluster,
            Ok(other) => panic!("PLAUDIT_TEST_REDIS can't be {other}"),
        }
    }
}

/// Running Redis servers. A server is named by its index.
pub struct Deployment {
    /// Its layout.
    pub topology: Topology,
    servers: Vec<Server>,
    sentinels: Vec<Server>,
}

struct Server {
    dir: PathBuf,
    /// Where tests reach it, without TLS.
    port: u16,
    /// Where services and other servers reach it.
    public_port: u16,
    settings: String,
    process: Option<Process>,
}

impl Server {
    fn new(dir: &Path, settings: &str) -> Self {
        let port = reserve_port();
        let (public_port, tls) = match Certificates::find(dir) {
            Some(certificates) => {
                let port = reserve_port();
                (port, format!("tls-port {port}\n{}", certificates.redis_settings()))
            }
            None => (port, String::new()),
        };
        let settings = format!("{tls}{settings}\n");
        Self { dir: dir.join(port.to_string()), port, public_port, settings, process: None }
    }

    async fn start(&mut self, more_settings: &str) {
        let settings = format!(
            "masterauth {PASSWORD}\nrepl-diskless-sync-delay 0\n{}{more_settings}",
            self.settings
        );
        self.process =
            Some(Redis::start(&self.dir, self.port, PASSWORD, &settings).await.unwrap().process);
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let patience = Some(std::time::Duration::from_secs(30));
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(patience)
            .set_response_timeout(patience);
        let client = redis::Client::open(format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port))?;
        client.get_multiplexed_async_connection_with_config(&config).await
    }

    async fn try_run<T: FromRedisValue>(&self, command: &[&str]) -> RedisResult<T> {
        redis::cmd(command[0]).arg(&command[1..]).query_async(&mut self.connect().await?).await
    }

    async fn run<T: FromRedisValue>(&self, command: &[&str]) -> T {
        self.try_run(command).await.unwrap_or_else(|error| panic!("{command:?}: {error}"))
    }

    /// Whether it is up and its `INFO` has this text.
    async fn reports(&self, text: &str) -> bool {
        self.process.is_some()
            && self.try_run::<String>(&["INFO"]).await.is_ok_and(|info| info.contains(text))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        end(self.process.take(), Signal::SIGKILL);
    }
}

impl Deployment {
    /// Starts durable servers in `dir`, with TLS if it has [`Certificates`]. `settings` are further
    /// lines of `redis.conf`.
    pub async fn start(dir: &Path, topology: Topology, settings: &str) -> Self {
        let (servers, sentinels) = match topology {
            Topology::Single => {
                let mut server = Server::new(dir, settings);
                server.start("").await;
                (vec![server], vec![])
            }
            Topology::Sentinel => sentinel::start(dir, settings).await,
            Topology::Cluster => (cluster::start(dir, settings, 3).await, vec![]),
            Topology::ReplicatedCluster => (cluster::start(dir, settings, 6).await, vec![]),
        };
        let deployment = Self { topology, servers, sentinels };
        deployment.await_healthy().await;
        deployment
    }

    /// The URL that services use.
    pub fn url(&self) -> String {
        let hosts = |servers: &[Server]| {
            servers
                .iter()
                .map(|server| format!("127.0.0.1:{}", server.public_port))
                .collect::<Vec<_>>()
                .join(",")
        };
        let redis =
            if self.servers[0].public_port == self.servers[0].port { "redis" } else { "rediss" };
        match self.topology {
            Topology::Single => format!("{redis}://:{PASSWORD}@{}", hosts(&self.servers)),
            Topology::Sentinel => format!(
                "{redis}+sentinel://:{PASSWORD}@{}/{}?sentinel_password={PASSWORD}",
                hosts(&self.sentinels),
                sentinel::NAME
            ),
            _ => format!("{redis}+cluster://:{PASSWORD}@{}", hosts(&self.servers)),
        }
    }

    /// A server's port.
    pub fn port(&self, server: usize) -> u16 {
        self.servers[server].public_port
    }

    /// The running servers that take writes.
    pub async fn primaries(&self) -> Vec<usize> {
        let mut primaries = Vec::new();
        for (index, server) in self.servers.iter().enumerate() {
            primaries.extend(server.reports("role:master").await.then_some(index));
        }
        primaries
    }

    /// Waits until every server is up, in its role, and known to whoever decides on failovers.
    pub async fn await_healthy(&self) {
        match self.topology {
            Topology::Single => {}
            Topology::Sentinel => sentinel::await_healthy(self).await,
            _ => cluster::await_healthy(self).await,
        }
    }

    /// Runs a command on one server.
    pub async fn run<T: FromRedisValue>(&self, server: usize, command: &[&str]) -> T {
        self.servers[server].run(command).await
    }

    /// Runs a command on every primary.
    pub async fn run_everywhere<T: FromRedisValue>(&self, command: &[&str]) -> Vec<T> {
        let mut replies = Vec::new();
        for primary in self.primaries().await {
            replies.push(self.run(primary, command).await);
        }
        replies
    }

    /// The sum over the primaries of a figure in `INFO`.
    pub async fn figure(&self, name: &str) -> u64 {
        let infos = self.run_everywhere::<redis::InfoDict>(&["INFO"]).await;
        infos.iter().map(|info| info.get::<u64>(name).unwrap()).sum()
    }

    /// Every key that contains `text`, with the integer that `command` gives for it.
    pub async fn survey(&self, text: &str, command: &str) -> Vec<(String, i64)> {
        self.on_keys(|key| key.contains(text), |key| redis::cmd(command).arg(key).to_owned()).await
    }

    /// The keys that have `text` in their name or anywhere in their value.
    pub async fn mentions(&self, text: &str) -> Vec<String> {
        let search = |key: &str| {
            redis::cmd("EVAL")
                .arg(include_str!("mentions.lua"))
                .arg(1)
                .arg(key)
                .arg(text)
                .to_owned()
        };
        self.on_keys(|_| true, search)
            .await
            .into_iter()
            .filter(|(_, found)| *found == 1)
            .map(|(key, _)| key)
            .collect()
    }

    /// Drops those of the keys that may expire for which `chosen` is true. What only Redis has, such as
    /// request IDs, stays.
    pub async fn expire_if(&self, mut chosen: impl FnMut(&str) -> bool) {
        let kept = [&schema::REQUEST.family, &schema::QUOTA.family, &schema::BLOCKED.family]
            .map(|it| format!("}}:{}:", it.name));
        let expire = |key: &str| redis::cmd("PEXPIRE").arg(key).arg(0).arg("XX").to_owned();
        self.on_keys(|key| kept.iter().all(|kept| !key.contains(kept)) && chosen(key), expire)
            .await;
    }

    async fn on_keys(
        &self,
        mut chosen: impl FnMut(&str) -> bool,
        command: impl Fn(&str) -> redis::Cmd,
    ) -> Vec<(String, i64)> {
        let mut replies = Vec::new();
        for primary in self.primaries().await {
            let mut keys: Vec<String> = self.run(primary, &["KEYS", "*"]).await;
            keys.sort();
            keys.retain(|key| chosen(key));
            let mut connection = self.servers[primary].connect().await.unwrap();
            for keys in keys.chunks(1_000) {
                let mut commands = redis::pipe();
                for key in keys {
                    commands.add_command(command(key));
                }
                let found: Vec<i64> = commands.query_async(&mut connection).await.unwrap();
                replies.extend(keys.iter().cloned().zip(found));
            }
        }
        replies
    }

    /// Drops every key that may expire.
    pub async fn expire(&self) {
        self.expire_if(|_| true).await;
    }

    /// Destroys all data.
    pub async fn wipe(&self) {
        self.run_everywhere::<()>(&["FLUSHALL"]).await;
    }

    /// `kill -9`.
    pub fn kill(&mut self, server: usize) {
        end(self.servers[server].process.take(), Signal::SIGKILL);
    }

    /// Sends a server a signal.
    pub fn signal(&self, server: usize, signal: Signal) {
        kill(pid(self.servers[server].process.as_ref().expect("it is running")), signal).unwrap();
    }

    /// Kills a server if it is running, and starts it again from its files.
    pub async fn restart(&mut self, server: usize) {
        self.kill(server);
        let role = sentinel::role_of(self, server).await;
        self.servers[server].start(&role).await;
    }

    /// Copies the one server's append-only files.
    pub async fn snapshot(&self) -> Vec<(PathBuf, Vec<u8>)> {
        self.run::<()>(0, &["CONFIG", "SET", "auto-aof-rewrite-percentage", "0"]).await;
        eventually("no rewrite is under way", async || {
            self.figure("aof_rewrite_in_progress").await == 0
        })
        .await;
        let files = std::fs::read_dir(self.servers[0].dir.join("appendonlydir")).unwrap();
        let files = files.map(|file| file.unwrap().path());
        files.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
    }

    /// Restarts the one server from a [`snapshot`](Self::snapshot).
    pub async fn restore(&mut self, snapshot: &[(PathBuf, Vec<u8>)]) {
        self.kill(0);
        let dir = self.servers[0].dir.join("appendonlydir");
        std::fs::remove_dir_all(&dir).and_then(|()| std::fs::create_dir(&dir)).unwrap();
        for (path, bytes) in snapshot {
            std::fs::write(path, bytes).unwrap();
        }
        self.restart(0).await;
    }
}
