//! Compares the flushed data that Redis keeps with Postgres.
//!
//! The two are read at different moments, so a difference counts only if the key is then found not
//! to have changed in between.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use plaudit_keys::{Family, Name, Partition, Shape};
use serde::Deserialize;
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use super::Difference;
use crate::{
    Field, Result, Source, Store,
    lists::{Entry, IfAbsent, ListScript},
    partition::Stamp,
    postgres::{bounded, composed},
    records::{Object, Stored, select, unpack},
    schema::id_type,
    script::{Effect, Script, pack},
};

/// Of a larger set or list, about this many entries are compared.
const SAMPLED: usize = 1_200;

type Samples = Vec<(Name, Sample)>;

static SAMPLE: Script<(Stamp, String, Samples)> =
    Script::new(Effect::Upkeep, include_str!("sample.lua"));
static UNMOVED: ListScript<bool> = Script::new(Effect::Upkeep, include_str!("unmoved.lua"));
static UNCHANGED: Script<bool> = Script::new(Effect::Upkeep, include_str!("unchanged.lua"));

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sample {
    List {
        floor: Entry,
        size: Option<i64>,
        entries: Vec<Entry>,
    },
    /// Names and values in turn. `whole` if it is all of a complete set of marks.
    Hash {
        fields: Vec<ByteBuf>,
        whole: bool,
    },
}

/// Figures by name, in Redis and in Postgres.
type Comparison = [Object; 2];

impl Store {
    pub(super) async fn verify_cached(
        &self,
        partition: Partition,
        report: &mut impl FnMut(Difference),
    ) -> Result<()> {
        let mut cursor = "0".to_owned();
        loop {
            let (stamp, next, samples) = self
                .run(&SAMPLE, partition, pack(&json!({ "cursor": cursor, "limit": SAMPLED }))?)
                .await?;
            let comparisons =
                samples.iter().map(|(name, sample)| self.compare(partition, stamp, name, sample));
            for ((name, sample), comparison) in samples.iter().zip(try_join_all(comparisons).await?)
            {
                let differences = differences(name, &comparison);
                if differences.is_empty() {
                    continue;
                }
                let op = json!({ "stamp": stamp, "key": name.key(partition) });
                let is_unchanged = match sample {
                    Sample::Hash { .. } => Some(self.run(&UNCHANGED, partition, pack(&op)?).await?),
                    Sample::List { .. } => {
                        self.run_on_list(&UNMOVED, (partition, name), IfAbsent::Skip, &op).await?
                    }
                };
                if is_unchanged == Some(true) {
                    differences.into_iter().for_each(&mut *report);
                }
            }
            if next == "0" {
                return Ok(());
            }
            cursor = next;
        }
    }

    async fn compare(
        &self,
        partition: Partition,
        stamp: Stamp,
        name: &Name,
        sample: &Sample,
    ) -> Result<Comparison> {
        let Some(family) = name.family() else { return Ok(Comparison::default()) };
        let (fields, whole) = match sample {
            Sample::List { floor, size, entries } => {
                let [mut cached, mut stored] =
                    self.compare_list(partition, name, floor, entries).await?;
                if let Some(size) = *size {
                    // No member has a zero byte.
                    cached.insert("\0size".into(), size.into());
                    stored.insert(
                        "\0size".into(),
                        self.load_size(partition, name, stamp).await?.size.into(),
                    );
                }
                return Ok([cached, stored]);
            }
            Sample::Hash { fields, whole } => (fields.as_chunks().0.iter(), *whole),
        };
        let fields = fields
            .map(|[field, value]| (String::from_utf8_lossy(field).into_owned(), value.clone()));
        match family.shape {
            Shape::Record => {
                self.compare_record(partition, family, name.id(), fields.collect()).await
            }
            Shape::Marks => {
                self.compare_marks(partition, family, name.id(), fields.collect(), whole).await
            }
            _ => Ok(Comparison::default()),
        }
    }

    async fn compare_record(
        &self,
        partition: Partition,
        family: &Family,
        id: &str,
        mut parts: BTreeMap<String, ByteBuf>,
    ) -> Result<Comparison> {
        let stored = Stored { state: parts.remove("state"), content: parts.remove("content") };
        if !stored.is_loaded() {
            return Ok(Comparison::default());
        }
        let table = self.table(family.name)?;
        let mut row = select(self, partition, table, &[id]).await?.remove(id).unwrap_or_default();
        row.remove("id");
        let mut cached = Object::new();
        for (fields, packed) in [(table.state, stored.state), (table.content, stored.content)] {
            let values: Vec<Value> = unpack(packed.as_ref())?.unwrap_or_default();
            cached.extend(fields.iter().filter_map(Field::name).map(String::from).zip(values));
        }
        Ok([cached, row])
    }

    async fn compare_marks(
        &self,
        partition: Partition,
        family: &Family,
        id: &str,
        mut marks: BTreeMap<String, ByteBuf>,
        whole: bool,
    ) -> Result<Comparison> {
        marks.remove("");
        let users = if whole { "cardinality($3) >= 0" } else { "user_id = ANY ($3)" };
        let (select, id_type, limit) =
            (self.table(family.name)?.select, id_type(family), marks.len() + 1);
        let sql = format!(
            "SELECT user_id, to_json(value) FROM ({select}) marks WHERE id = $2::{id_type} AND {users} LIMIT $4::bigint"
        );
        let query = sqlx::query_as(composed(sql)).bind(partition.number()).bind(id);
        let query = query.bind(marks.keys().cloned().collect::<Vec<_>>()).bind(limit.to_string());
        let rows: Vec<(String, Value)> = bounded(query.fetch_all(&self.postgres.loads)).await?;
        let cached = marks
            .into_iter()
            .map(|(user, mark)| Ok((user, unpack(Some(&mark))?.unwrap_or_default())));
        Ok([cached.collect::<Result<_>>()?, rows.into_iter().collect()])
    }

    async fn compare_list(
        &self,
        partition: Partition,
        list: &Name,
        floor: &Entry,
        entries: &[Entry],
    ) -> Result<Comparison> {
        let source @ Source { rank, id, .. } = self.source(list)?;
        let rank = rank.to_number(rank.indexed());
        let (rows, id_type) = (source.rows_of_one_list(), id_type(source.members()));
        let sql = format!(
            "SELECT {rank}, {id}::text FROM {rows} AND {id} = ANY ($3::text[]::{id_type}[])"
        );
        let query = sqlx::query_as(composed(sql))
            .bind(partition.number())
            .bind(source.family.id.parts(list.id()));
        let query = query.bind(entries.iter().map(|entry| &*entry.1).collect::<Vec<_>>());
        let mut expected = source.entries(bounded(query.fetch_all(&self.postgres.loads)).await?)?;

        // Down to the floor, or as far as the sample goes, no member may be missing either.
        let floor = if entries.len() < SAMPLED { floor } else { floor.max(&entries[SAMPLED - 1]) };
        let top = self.select_entries(list, partition, &Entry::TOP, entries.len() + 1).await?;
        expected.extend(top.into_iter().filter(|entry| entry >= floor));
        Ok([entries, &expected].map(|entries| {
            entries.iter().map(|Entry(rank, id)| (id.clone(), json!(rank))).collect()
        }))
    }
}

fn differences(name: &Name, [cached, stored]: &Comparison) -> Vec<Difference> {
    let show = |figures: &Object, figure| {
        figures.get(figure).filter(|it| !it.is_null()).map(Value::to_string)
    };
    let figures: BTreeSet<_> = cached.keys().chain(stored.keys()).collect();
    let differences = figures.into_iter().map(|figure| Difference {
        subject: format!("Redis key {:?}", name.as_str()),
        figure: format!("{:?}", figure.trim_start_matches('\0')),
        stored: show(cached, figure),
        expected: show(stored, figure),
    });
    differences.filter(|difference| difference.stored != difference.expected).collect()
}
