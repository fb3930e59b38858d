//! Lets Redis go of what Postgres now has.

use std::{collections::BTreeMap, time::Duration};

use futures_util::{TryStreamExt, stream};
use plaudit_keys::{Name, Partition, Shape};
use serde_json::json;

use super::changes::SetAside;
use crate::{
    Error, Result, Store,
    partition::Stamp,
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

static UNSEAL: Script<bool> = Script::new(Effect::Upkeep, include_str!("unseal.lua"));
static SETTLE: Script<bool> = Script::new(Effect::Upkeep, include_str!("settle.lua"));
static RELEASE: Script<(String, Vec<Name>)> =
    Script::new(Effect::Upkeep, include_str!("release.lua"));
static PRUNE: Script<Option<u64>> = Script::new(Effect::Upkeep, include_str!("prune.lua"));
static EVICT: Script<String> = Script::new(Effect::Upkeep, include_str!("evict.lua"));

impl Store {
    /// Releases the keys whose last change was at or before `cut`, which Postgres has committed.
    pub(super) async fn release(
        &self,
        partition: Partition,
        cut: Stamp,
        set_aside: &[SetAside],
        retention: Retention,
    ) -> Result<()> {
        let held: Vec<_> = set_aside
            .iter()
            .map(|row| (row.table.family.key(partition, &row.id), &row.id))
            .collect();
        let problem = set_aside.first().map(|SetAside { table, id, error }| {
            tracing::error!(%partition, rows = held.len(), error, "Postgres refused rows");
            format!(
                "Postgres refused {} {id:?}, now in the table set_aside: {error}",
                table.family.name
            )
        });
        let problem = problem.unwrap_or_default();
        while !held.is_empty() && self.run_opened(&UNSEAL, partition, pack(&true)?).await? {}
        let op =
            json!({ "epoch": cut.epoch, "cut": cut.sequence, "held": held, "problem": problem });
        if !self.run_opened(&SETTLE, partition, pack(&op)?).await? {
            return Err(Error::Unopened);
        }

        let ttl = match retention {
            _ if self.is_short_of_memory(partition).await? => Duration::ZERO,
            Retention::Usual => self.cache_ttl,
            Retention::Brief => self.cache_ttl.min(BRIEF),
        };
        let ttl = ttl.as_millis().to_string();
        let lists: BTreeMap<_, _> =
            self.sources().map(|source| (source.family.name, true)).collect();
        let mut cursor = "0".to_owned();
        loop {
            let op = pack(&json!({ "cursor": cursor, "ttl": ttl, "lists": lists }))?;
            let (next, overgrown) = self.run_opened(&RELEASE, partition, op).await?;
            let prune = |list| self.prune(partition, list);
            stream::iter(overgrown.into_iter().map(Ok)).try_for_each_concurrent(2, prune).await?;
            if next == "0" {
                return Ok(());
            }
            cursor = next;
        }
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

    async fn prune(&self, partition: Partition, list: Name) -> Result<()> {
        let Some(Shape::List { members, .. }) = list.family().map(|family| family.shape) else {
            return Ok(());
        };
        let (list, prefix) = (list.key(partition), members.prefix(partition));
        let mut next = Some(0);
        while let Some(skip) = next {
            let op = pack(&json!({ "list": list, "prefix": prefix, "skip": skip }))?;
            next = self.run_opened(&PRUNE, partition, op).await?;
        }
        Ok(())
    }
}
