//! What a Redis says about itself. `INFO` works where `CONFIG` is disabled.

use redis::{InfoDict, aio::MultiplexedConnection};

use crate::{Error, Result};

pub(crate) struct Info(InfoDict);

impl Info {
    pub async fn read(connection: &mut MultiplexedConnection) -> Result<Self> {
        Ok(Self(redis::cmd("INFO").query_async(connection).await?))
    }

    fn text(&self, field: &str) -> String {
        self.0.get(field).unwrap_or_default()
    }

    /// Names the server's history of writes. A restart or a promotion changes it.
    pub fn history(&self) -> String {
        self.text("master_replid")
    }

    pub fn is_full(&self) -> bool {
        self.memory_percent() >= 100
    }

    pub fn is_primary(&self) -> bool {
        self.text("role") == "master"
    }

    pub fn is_cluster(&self) -> bool {
        self.text("cluster_enabled") == "1"
    }

    /// Whether a replica has finished its first sync and is following.
    pub fn has_replica(&self) -> bool {
        (0..self.0.get("connected_slaves").unwrap_or(0))
            .any(|replica: u32| self.text(&format!("slave{replica}")).contains("state=online"))
    }

    /// Used memory as a percentage of `maxmemory`; 0 with no limit.
    pub fn memory_percent(&self) -> u64 {
        let bytes = |field| self.0.get::<u64>(field).unwrap_or(0);
        (bytes("used_memory") * 100).checked_div(bytes("maxmemory")).unwrap_or(0)
    }

    /// Refuses a server that could lose acknowledged writes.
    pub fn check(&self, managed: bool) -> Result<()> {
        let version = self.text("redis_version");
        if version.split('.').next().and_then(|major| major.parse().ok()) < Some(7_u32) {
            return Err(Error::setup(format!("Redis {version} is too old: use 7.0 or later")));
        }
        let policy = self.text("maxmemory_policy");
        if policy != "noeviction" {
            return Err(Error::setup(format!(
                "Redis may evict unflushed writes: set `maxmemory-policy noeviction` (it is {policy})"
            )));
        }
        if !managed && self.text("aof_enabled") != "1" {
            return Err(Error::setup(
                "Redis has no append-only file, so a restart would lose writes: set `appendonly yes` \
                 and `appendfsync always`, or PLAUDIT_REDIS_MANAGED=true for a managed, replicated Redis",
            ));
        }
        Ok(())
    }
}
