//! The lengths of lists that no record counts, such as a user's shelf.
//!
//! A write must not wait for Postgres just to count, so it only logs and journals a step. A list in
//! Redis starts from Postgres's count, and adds the steps of the writes that came after that.
//!
//! Most such lists are short, and Postgres counts those from their index. A list that grows gets a row
//! in `list_sizes`, which each flush then brings up to date.

use std::collections::BTreeMap;

use foldhash::HashMap;
use futures_util::future::try_join_all;
use plaudit_keys::{Family, IdKind, Name, Partition, UserId};
use serde::Serialize;
use sqlx::PgPool;

use super::catch_up::ListScript;
use crate::{
    List, Result, Source, Store,
    batcher::{Batcher, Limits},
    journal::Ledger,
    partition::Stamp,
    postgres::{bounded, composed},
    script::{Effect, Script},
};

/// Each new member earns its list a row with a chance of one in this many. So no flush need count a
/// list to learn that it is long, and one with no row seldom has more than a few times this many.
const SHORT: i64 = 128;
const MAX_LOAD: usize = 500;

static SIZE: ListScript<i64> = Script::new(Effect::Upkeep, include_str!("size.lua"));

/// A list's length after the writes up to `watermark`. It was read after `stamp` was taken.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Baseline {
    stamp: Stamp,
    pub size: i64,
    watermark: i64,
}

type Lane = (Partition, &'static Family);
pub(crate) type SizeLoads = Batcher<Lane, Name, (i64, i64)>;

pub(crate) fn size_loads() -> SizeLoads {
    Batcher::new("load sizes", Limits::serial(MAX_LOAD))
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
        let lane = (partition, self.source(list)?.family);
        let load = |store: Self, lane, lists: Vec<Name>| async move {
            select(&store, &store.postgres.loads, lane, &lists).await
        };
        let (size, watermark) = self.size_loads.submit(&lane, list.clone(), self, load).await?;
        Ok(Baseline { stamp, size, watermark })
    }

    /// Forgets the lengths of an erased user's lists, even one that was too high to reach zero.
    pub(crate) async fn drop_sizes_of(&self, user: &UserId) -> Result<()> {
        let own = self.sources().filter(|source| source.family.id == IdKind::User);
        let own: Vec<_> = own.map(|source| source.family.name_of(user.as_str())).collect();
        let own: Vec<_> = own.iter().map(Name::as_str).collect();
        let query = sqlx::query("DELETE FROM list_sizes WHERE list = ANY($1)").bind(own);
        bounded(query.execute(&self.postgres.upkeep)).await.map(drop)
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

    /// Statements that fill `list_sizes` afresh, for after a bulk load.
    pub fn refill_sizes(&self) -> String {
        let counts = self.recount();
        format!(
            "DELETE FROM list_sizes; INSERT INTO list_sizes SELECT * FROM ({counts}) lists WHERE size > {SHORT}"
        )
    }
}

/// The length of each of some lists of one family, and the watermark.
async fn select(
    store: &Store,
    pool: &PgPool,
    (partition, family): Lane,
    lists: &[Name],
) -> Result<Vec<(i64, i64)>> {
    let Some(list) = lists.first() else { return Ok(Vec::new()) };
    let Source { rows, partition: column, scope, rank, .. } = store.source(list)?;
    let scope = scope.first().map(|scope| format!("AND {scope} = asked")).unwrap_or_default();
    // The order leaves the planner only the list's own index.
    let sql = format!(
        "SELECT coalesce((SELECT size FROM list_sizes WHERE partition = $1 AND list = $2 || asked), \
         (SELECT count(*) FROM (SELECT FROM {rows} AND {column} = $1 {scope} ORDER BY {}) members)), \
         (SELECT watermark FROM partitions WHERE id = $1) FROM unnest($3::text[]) asked",
        rank.indexed(),
    );
    let query = sqlx::query_as(composed(sql)).bind(partition.number()).bind(family.stem());
    let query = query.bind(lists.iter().map(Name::id).collect::<Vec<_>>());
    bounded(query.fetch_all(pool)).await
}

/// Adds a chunk's steps to the lengths in Postgres. While rows are set aside the tables are not to
/// be counted, so then each of the lists gets a row, and keeps it even if it is empty.
pub(crate) async fn save_sizes(
    store: &Store,
    ledger: &mut Ledger,
    steps: &BTreeMap<Name, i64>,
    has_set_aside: bool,
) -> Result<()> {
    let mut chosen = HashMap::<_, Vec<_>>::default();
    for (list, &step) in steps {
        if has_set_aside || rand::random_range(0..SHORT) < step {
            chosen.entry(store.source(list)?.family).or_default().push(list.clone());
        }
    }
    let mut before = HashMap::default();
    for (&family, lists) in &chosen {
        for lists in lists.chunks(MAX_LOAD) {
            let sizes =
                select(store, &store.postgres.beside_flush, (ledger.partition, family), lists)
                    .await?;
            before.extend(lists.iter().zip(sizes.into_iter().map(|(size, _)| size)));
            ledger.keep_lock().await?;
        }
    }

    let changes =
        steps.iter().map(|(list, step)| (list.as_str(), *step, before.get(list).copied()));
    let (lists, steps, before): (Vec<_>, Vec<_>, Vec<_>) = changes.collect();
    let partition = ledger.partition.number();
    if !lists.is_empty() {
        let query = sqlx::query(include_str!("save_sizes.sql")).bind(partition).bind(lists);
        bounded(query.bind(steps).bind(before).execute(&mut *ledger.transaction)).await?;
    }
    if !has_set_aside {
        let query = sqlx::query("DELETE FROM list_sizes WHERE partition = $1 AND size = 0");
        bounded(query.bind(partition).execute(&mut *ledger.transaction)).await?;
    }
    Ok(())
}
