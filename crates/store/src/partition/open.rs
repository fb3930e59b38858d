//! Takes a new epoch after Redis has restarted, been wiped or failed over.

use plaudit_keys::Partition;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result, Store,
    journal::Ledger,
    postgres::bounded,
    script::{Effect, Script, pack},
};

static OPEN: Script<Opening> = Script::new(Effect::Upkeep, include_str!("open.lua"));

#[derive(Serialize)]
struct Open<'a> {
    installation: &'a str,
    epoch: i64,
    current_epoch: i64,
    watermark_epoch: i64,
    watermark: i64,
    flush_time: i64,
    cursor: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Opening {
    /// Someone else got there first.
    AlreadyOpen,
    /// Redis has seen a higher epoch than the one on offer.
    Superseded,
    /// Redis had all that Postgres has, and keeps its data.
    Kept,
    /// Redis was empty or behind, and starts again from Postgres.
    Rebuilt,
    /// Keys that are behind Postgres remain, from this cursor on.
    Sweeping(String),
    Foreign,
    PostgresBehind,
}

impl Store {
    /// Makes sure that the partition has Postgres's current epoch on the current server.
    pub(crate) async fn open(&self, partition: Partition) -> Result<()> {
        let open_once = |store: Self, partition, calls: Vec<()>| async move {
            store.link(partition).reconnect().await;
            store.take_epoch(partition).await?;
            Ok(calls)
        };
        self.openings.submit(&partition, (), self, open_once).await
    }

    async fn take_epoch(&self, partition: Partition) -> Result<()> {
        // Committed before Redis sees it, so that no crash lets it be handed out twice.
        let epoch: i64 = bounded(
            sqlx::query_scalar(
                "UPDATE counters SET last = last + 1 WHERE name = 'epoch' RETURNING last",
            )
            .fetch_one(&self.postgres.upkeep),
        )
        .await?;
        let mut ledger = Ledger::lock(self, partition).await?;
        if ledger.epoch > epoch {
            return Ok(());
        }
        let mut op = Open {
            installation: &self.installation.id,
            epoch,
            current_epoch: ledger.epoch,
            watermark_epoch: ledger.watermark_epoch,
            watermark: ledger.watermark,
            flush_time: ledger.flush_time,
            cursor: "0".to_owned(),
        };
        let opening = loop {
            match self.run_opened(&OPEN, partition, pack(&op)?).await? {
                Opening::Sweeping(cursor) => op.cursor = cursor,
                Opening::AlreadyOpen | Opening::Superseded => return Ok(()),
                Opening::PostgresBehind => return Err(ledger.behind_journal()),
                Opening::Foreign => {
                    return Err(Error::setup(
                        "Redis holds the data of another Plaudit database: check \
                         PLAUDIT_DATABASE_URL and PLAUDIT_REDIS_URL",
                    ));
                }
                opening @ (Opening::Kept | Opening::Rebuilt) => break opening,
            }
            ledger.keep_lock().await?;
        };
        ledger.commit_epoch(epoch).await?;
        tracing::info!(%partition, epoch, ?opening, "took a new epoch");
        self.renew_lease(partition).await
    }
}
