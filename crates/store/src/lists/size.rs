//! The lengths of lists that no record counts, such as a user's shelf.
//!
//! A write must not wait for Postgres just to count, so it only logs and journals a step. A list in
//! Redis starts from Postgres's count, and adds the steps of the writes that came after that.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use plaudit_keys::{Name, Partition};
use serde::Serialize;

use super::catch_up::ListScript;
use crate::{
    List, Result, Source, Store,
    batcher::{Batcher, Limits},
    journal::Ledger,
    partition::Stamp,
    postgres::bounded,
    script::{Effect, Script},
};

static SIZE: ListScript<i64> = Script::new(Effect::Upkeep, include_str!("size.lua"));

/// A list's length after the writes up to `watermark`. It was read after `stamp` was taken.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Baseline {
    stamp: Stamp,
    pub size: i64,
    watermark: i64,
}

pub(crate) type SizeLoads = Batcher<Partition, Name, (i64, i64)>;

pub(crate) fn size_loads() -> SizeLoads {
    Batcher::new("load sizes", Limits::serial(500))
}

impl Store {
    /// The length of a list that has no owner to count it.
    pub async fn size(&self, list: &impl List) -> Result<i64> {
        let name = list.name();
        let parts = list.partitions(self.game_partitions()).into_iter();
        let sizes = try_join_all(parts.map(|at| self.ask_list(&SIZE, (at, &name), &true))).await?;
        Ok(sizes.iter().sum())
    }

    pub(crate) async fn load_size(
        &self,
        partition: Partition,
        list: &Name,
        stamp: Stamp,
    ) -> Result<Baseline> {
        let (size, watermark) =
            self.size_loads.submit(&partition, list.clone(), self, load).await?;
        Ok(Baseline { stamp, size, watermark })
    }

    /// A query that counts the members of every counted list: its `partition`, `list` and `size`.
    pub(crate) fn recount(&self) -> String {
        let counts = self.sources().filter(|source| source.family.is_counted()).map(|source| {
            let Source { family, rows, partition, scope, .. } = source;
            let stem = format!("'{}'", family.stem());
            let list = [&[&*stem], *scope].concat().join(" || ");
            format!(
                "SELECT ({partition})::smallint AS partition, ({list}) COLLATE \"C\" AS list, \
                 count(*) AS size FROM {rows} GROUP BY 1, 2"
            )
        });
        counts.collect::<Vec<_>>().join(" UNION ALL ")
    }
}

async fn load(store: Store, partition: Partition, lists: Vec<Name>) -> Result<Vec<(i64, i64)>> {
    let query = sqlx::query_as(
        "SELECT coalesce((SELECT size FROM list_sizes WHERE partition = $1 AND list = asked), 0), \
         (SELECT watermark FROM partitions WHERE id = $1) FROM unnest($2::text[]) asked",
    );
    let query =
        query.bind(partition.number()).bind(lists.iter().map(Name::as_str).collect::<Vec<_>>());
    bounded(query.fetch_all(&store.postgres.loads)).await
}

/// Adds a chunk's steps to the lengths in Postgres.
pub(crate) async fn save_sizes(ledger: &mut Ledger, steps: BTreeMap<String, i64>) -> Result<()> {
    let (lists, steps): (Vec<_>, Vec<_>) = steps.into_iter().filter(|(_, step)| *step != 0).unzip();
    if !lists.is_empty() {
        let query = sqlx::query(include_str!("save_sizes.sql")).bind(ledger.partition.number());
        bounded(query.bind(lists).bind(steps).execute(&mut *ledger.transaction)).await?;
    }
    Ok(())
}
