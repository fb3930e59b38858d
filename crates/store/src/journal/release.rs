//! Lets Redis go of what Postgres now has.

use std::time::Duration;

use foldhash::HashSet;
use futures_util::{TryStreamExt, stream};
use plaudit_keys::{LOGS, Name, Partition};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{changes::SetAside, flush::Cut};
use crate::{
    Error, Result, Store,
    script::{Effect, Script, pack},
};

/// How long Redis keeps what a flush releases, unless it is used meanwhile.
#[derive(Clone, Copy)]
pub enum Retention {
    /// For the cache TTL.
    Usual,
    /// For a few seconds: after bulk writes, which would otherwise fill Redis with cold data.
    Brief,
}

const BRIEF: Duration = Duration::from_secs(3);

static HOLD: Script<Walked> = Script::new(Effect::Upkeep, include_str!("hold.lua"));
static SETTLE: Script<bool> = Script::new(Effect::Upkeep, include_str!("settle.lua"));
static RELEASE: Script<String> = Script::new(Effect::Upkeep, include_str!("release.lua"));
static MOVED: Script<Walked> = Script::new(Effect::Upkeep, include_str!("moved.lua"));
static DROP: Script<bool> = Script::new(Effect::Upkeep, include_str!("drop.lua"));
static EVICT: Script<String> = Script::new(Effect::Upkeep, include_str!("evict.lua"));

/// A row that Postgres refused.
#[derive(Serialize)]
struct Held<'a> {
    key: String,
    id: &'a str,
    user: &'a str,
}

/// One step through the sealed logs.
#[derive(Deserialize)]
struct Walked {
    lists: Vec<Name>,
    /// The log and the entry that the next step starts from.
    next: Option<(u16, u64)>,
}

impl Store {
    /// Releases what was last changed at or before `cut`, which Postgres has committed.
    pub(super) async fn release(
        &self,
        partition: Partition,
        cut: Cut,
        set_aside: &[SetAside],
        retention: Retention,
    ) -> Result<()> {
        self.settle_cut(partition, cut, set_aside).await?;
        let ttl = match retention {
            _ if self.is_short_of_memory(partition).await? => Duration::ZERO,
            Retention::Usual => self.cache_ttl,
            Retention::Brief => self.cache_ttl.min(BRIEF),
        };
        let mut cursor = None;
        while cursor.as_deref() != Some("0") {
            let op = json!({ "cursor": cursor.as_deref().unwrap_or("0"), "ttl": ttl.as_millis().to_string() });
            cursor = Some(self.run_opened(&RELEASE, partition, pack(&op)?).await?);
        }

        // A list that is created from here on has no need of the sealed logs.
        let lists = self.walk_logs(&MOVED, partition, cut, &[]).await?;
        let prune = |list| self.prune(partition, list);
        stream::iter(lists.into_iter().map(Ok)).try_for_each_concurrent(8, prune).await?;
        self.run_opened(&DROP, partition, pack(&json!({ "cut": cut, "logs": LOGS }))?)
            .await
            .map(drop)
    }

    async fn settle_cut(
        &self,
        partition: Partition,
        cut: Cut,
        set_aside: &[SetAside],
    ) -> Result<()> {
        let held = set_aside.iter().map(|SetAside { table, id, user, .. }| Held {
            key: table.family.key(partition, id),
            id,
            user,
        });
        let held: Vec<_> = held.collect();
        let problem = set_aside.first().map(|SetAside { table, id, error, .. }| {
            tracing::error!(%partition, rows = held.len(), error, "Postgres refused rows");
            format!(
                "Postgres refused {} {id:?}, now in the table set_aside: {error}",
                table.family.name
            )
        });
        if !held.is_empty() {
            self.walk_logs(&HOLD, partition, cut, &held).await?;
        }
        let op = json!({ "cut": cut, "held": held, "problem": problem.unwrap_or_default() });
        let is_settled = self.run_opened(&SETTLE, partition, pack(&op)?).await?;
        is_settled.then_some(()).ok_or(Error::Unopened)
    }

    /// Runs a script over all of the sealed logs, and returns the lists that it names.
    async fn walk_logs(
        &self,
        script: &'static Script<Walked>,
        partition: Partition,
        cut: Cut,
        held: &[Held<'_>],
    ) -> Result<HashSet<Name>> {
        let (mut lists, mut next) = (HashSet::default(), Some((0, 0)));
        while let Some(from) = next {
            let op = pack(&json!({ "cut": cut, "from": from, "logs": LOGS, "held": held }))?;
            let walked = self.run_opened(script, partition, op).await?;
            lists.extend(walked.lists);
            next = walked.next;
        }
        Ok(lists)
    }

    /// Deletes the partition's flushed data from Redis, until memory is no longer short.
    pub async fn evict(&self, partition: Partition) -> Result<()> {
        let mut cursor = "0".to_owned();
        loop {
            cursor = self.run(&EVICT, partition, pack(&json!({ "cursor": cursor }))?).await?;
            if cursor == "0" || !self.is_short_of_memory(partition).await? {
                return Ok(());
            }
        }
    }
}
