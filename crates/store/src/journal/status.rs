//! How a partition's flushes stand. Redis keeps it, so it can be read while Postgres is down.

use plaudit_keys::Partition;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Error, Result, Store,
    script::{Effect, Script, pack},
};

/// From this share of `maxmemory` on, flushes come early and what they release goes at once.
const SHORT_OF_MEMORY_PERCENT: u64 = 75;

static STATUS: Script<Status> = Script::new(Effect::Upkeep, include_str!("status.lua"));

/// How a partition's flushes stand. Times are microseconds since 1970, by Redis's clock.
#[derive(Debug, Deserialize)]
pub struct Status {
    /// When this was read.
    pub now: i64,
    /// Writes that Postgres lacks.
    pub backlog: i64,
    /// When the first of them was made.
    pub oldest_write_time: Option<i64>,
    /// When the last flush ended.
    pub flush_time: i64,
    /// Whether a flush began, and failed or was interrupted.
    pub unfinished: bool,
    /// Rows that Postgres refused.
    pub set_aside: i64,
    /// What went wrong in the last flush; empty if nothing did.
    pub last_error: String,
}

impl Store {
    /// How the partition's flushes stand.
    pub async fn status(&self, partition: Partition) -> Result<Status> {
        self.run(&STATUS, partition, pack(&json!({}))?).await
    }

    /// The used memory of the partition's Redis, as a percentage of `maxmemory`; 0 with no limit.
    pub async fn memory_percent(&self, partition: Partition) -> Result<u64> {
        self.link(partition).memory_percent().await
    }

    /// Whether the partition's Redis is nearing `maxmemory`.
    pub async fn is_short_of_memory(&self, partition: Partition) -> Result<bool> {
        Ok(self.memory_percent(partition).await? >= SHORT_OF_MEMORY_PERCENT)
    }

    /// Does nothing if Redis is what failed: then the status can't be read either.
    pub(super) async fn note_failure(&self, partition: Partition, error: &Error) {
        if let Ok(op) = pack(&json!({ "error": error.to_string() })) {
            self.run_opened(&STATUS, partition, op).await.ok();
        }
    }
}
