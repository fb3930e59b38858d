//! Leases blocks of IDs from Postgres, well ahead of need.

use plaudit_keys::Partition;
use serde_json::json;

use crate::{
    Result, Store,
    postgres::bounded,
    script::{Effect, Script, pack},
};

const BLOCK: i64 = 1_000_000;
/// With fewer IDs left the next block is leased, so posting outlasts an outage of Postgres.
const LOW_WATER: i64 = BLOCK / 2;

static LEASE: Script<(i64, bool, i64)> = Script::new(Effect::Upkeep, include_str!("lease.lua"));

impl Store {
    /// Leases a block of IDs for the partition if it is running low.
    pub async fn renew_lease(&self, partition: Partition) -> Result<()> {
        let renew_once = |store: Self, partition, calls: Vec<()>| async move {
            store.lease(partition).await?;
            Ok(calls)
        };
        self.leases.submit(&partition, (), self, renew_once).await
    }

    /// The ID that the partition will hand out next.
    pub async fn next_id(&self, partition: Partition) -> Result<i64> {
        self.renew_lease(partition).await?;
        Ok(self.run(&LEASE, partition, pack(&json!({ "low_water": 0 }))?).await?.2)
    }

    async fn lease(&self, partition: Partition) -> Result<()> {
        let ask = pack(&json!({ "low_water": LOW_WATER }))?;
        let (epoch, needed, _) = self.run_opened(&LEASE, partition, ask).await?;
        if !needed {
            return Ok(());
        }
        let counter = if partition == Partition::Articles { "articles" } else { "games" };
        let last: i64 = bounded(
            sqlx::query_scalar(
                "UPDATE counters SET last = last + $2 WHERE name = $1 RETURNING last",
            )
            .bind(counter)
            .bind(BLOCK)
            .fetch_one(&self.postgres.upkeep),
        )
        .await?;
        let first = last - BLOCK + 1;
        let block = json!({ "low_water": LOW_WATER, "epoch": epoch, "first": first, "last": last });
        self.run_opened(&LEASE, partition, pack(&block)?).await.map(drop)
    }
}
