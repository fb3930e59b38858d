//! Loads records that Redis lacks, with one query for all who wait.

use foldhash::HashMap;
use futures_util::future::try_join_all;
use plaudit_keys::{Family, Partition};
use serde::Serialize;
use serde_json::{Map, Value};
use sqlx::types::Json;

use super::{Stored, pack_part};
use crate::{
    Error, Field, Pending, Result, Store, Table,
    batcher::{Batcher, Limits},
    partition::Stamp,
    postgres::{bounded, composed},
    schema::id_type,
    script::{Effect, Script, Strings},
};

/// Whether loaded records are also installed in Redis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Keep {
    Yes,
    No,
}

type Lane = (Partition, &'static Family, Keep);
type Loaded = Vec<(String, Stored)>;
pub(crate) type Loads = Batcher<Lane, Vec<String>, Loaded>;

pub(crate) fn loads() -> Loads {
    // One batch at a time, and each looks in Redis first: so nothing is loaded twice.
    Batcher::new("load records", Limits { in_flight: 1, capacity: 500, weigh: Vec::len })
}

static FILL: Script<bool> = Script::new(Effect::Fill, include_str!("fill.lua"));

pub(crate) type Object = Map<String, Value>;

#[derive(Serialize)]
struct Fill {
    stamp: Stamp,
    key: String,
}

impl Store {
    pub(crate) fn load_records(
        &self,
        partition: Partition,
        family: &'static Family,
        ids: Vec<String>,
        keep: Keep,
    ) -> Pending<'_, Loaded> {
        Box::pin(async move {
            self.record_loads.submit(&(partition, family, keep), ids, self, load).await
        })
    }
}

async fn load(store: Store, lane: Lane, calls: Vec<Vec<String>>) -> Result<Vec<Loaded>> {
    let mut ids = calls.concat();
    ids.sort_unstable();
    ids.dedup();
    let found = loop {
        if let Some(found) = attempt(&store, lane, &ids).await? {
            break found;
        }
    };
    let answer = |id: String| {
        let stored = found[&id].clone();
        (id, stored)
    };
    Ok(calls.into_iter().map(|ids| ids.into_iter().map(answer).collect()).collect())
}

/// `None` if a flush released keys meanwhile, so that the rows may be out of date.
async fn attempt(
    store: &Store,
    (partition, family, keep): Lane,
    ids: &[String],
) -> Result<Option<HashMap<String, Stored>>> {
    let (stamp, found) = store.peek(partition, family, ids).await?;
    let mut found: HashMap<_, _> = ids.iter().cloned().zip(found).collect();
    let missing: Vec<&str> =
        ids.iter().filter(|id| !found[*id].is_loaded()).map(|id| &**id).collect();
    if missing.is_empty() {
        return Ok(Some(found));
    }

    store.misses.count(family, missing.len());
    let table = store.table(family.name)?;
    let mut rows = select(store, partition, table, &missing).await?;
    let mut fills = Vec::new();
    for (id, stored) in found.iter_mut().filter(|(_, stored)| !stored.is_loaded()) {
        let mut row = rows.remove(id);
        let [state, content] =
            [table.state, table.content].map(|fields| take_part(row.as_mut(), fields));
        let (state, content) = (state?, content?);
        let fill = Fill { stamp, key: family.key(partition, id) };
        fills.push(Strings::after(&fill, &[Strings::default().push(&[&state]).push(&[&content])])?);
        // A write may have stored a state before the record was loaded, and that is the newer.
        stored.state.get_or_insert(state.into());
        stored.content = Some(content.into());
    }

    if keep == Keep::Yes {
        match try_join_all(fills.into_iter().map(|fill| store.run(&FILL, partition, fill))).await {
            Ok(held) => return Ok(held.iter().all(|&held| held).then_some(found)),
            // Reads go on when memory is full. They are only not kept.
            Err(Error::Full) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(store.stamp(partition).await?.still_at(stamp).then_some(found))
}

pub(crate) async fn select(
    store: &Store,
    partition: Partition,
    table: &Table,
    ids: &[&str],
) -> Result<HashMap<String, Object>> {
    let sql = format!(
        "SELECT asked.id, to_json(found) FROM unnest($2::text[]) asked (id) \
         JOIN ({}) found ON found.id = asked.id::{}",
        table.select,
        id_type(table.family),
    );
    let query = sqlx::query_as(composed(sql)).bind(partition.number()).bind(ids);
    let rows: Vec<(String, Json<Object>)> = bounded(query.fetch_all(&store.postgres.loads)).await?;
    Ok(rows.into_iter().map(|(id, Json(row))| (id, row)).collect())
}

/// Packs these fields of a row, as a write would have.
fn take_part(row: Option<&mut Object>, fields: &[Field]) -> Result<Vec<u8>> {
    let values = row.filter(|_| !fields.is_empty()).map(|row| {
        fields.iter().filter_map(Field::name).map(|name| row.remove(name)).collect::<Vec<_>>()
    });
    pack_part(values.as_ref())
}
