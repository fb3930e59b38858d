//! Reads a list below its floor: a keyset query, overruled by Redis for every member that it knows.

use plaudit_keys::{Family, Name, Partition, Shape};
use serde::Serialize;

use super::{ListScript, entry::Entry};
use crate::{
    Error, Pending, Result, Source, Store,
    gate::Gate,
    partition::Stamp,
    postgres::{bounded, composed},
    records::Keep,
    schema::id_type,
    script::{Effect, Script},
};

/// A first visit loads this many members.
pub(super) const FIRST_LOAD: usize = 50;
const MAX_QUERY: usize = 1_000;

/// A flood of deep pages gets half of the connections to Postgres, and so only a share of Redis.
pub(crate) fn merges() -> Gate {
    Gate::new(4, 2_048)
}

static OVERLAY: ListScript<(Stamp, Vec<Entry>, Vec<bool>)> =
    Script::new(Effect::Upkeep, include_str!("overlay.lua"));
static EXTEND: ListScript<bool> = Script::new(Effect::Fill, include_str!("extend.lua"));

#[derive(Serialize)]
struct Overlay<'a> {
    after: &'a Entry,
    take: usize,
    members: Vec<&'a str>,
}

#[derive(Serialize)]
struct Extend<'a> {
    stamp: Stamp,
    after: &'a Entry,
    entries: &'a [Entry],
    floor: &'a Entry,
}

impl Store {
    /// The `count` entries below `after`, or as many as there are, and whether Redis kept them.
    /// `stamp` was taken before this call.
    pub(super) fn merge<'a>(
        &'a self,
        list: &'a Name,
        partition: Partition,
        mut stamp: Stamp,
        mut after: Entry,
        count: usize,
    ) -> Pending<'a, (Vec<Entry>, Keep)> {
        Box::pin(async move {
            let _turn = self.merges.enter().await?;
            self.misses.count(self.source(list)?.family, 1);
            let (mut merged, mut keep) = (Vec::new(), Keep::Yes);
            let mut limit = count.clamp(FIRST_LOAD + 1, MAX_QUERY);
            while merged.len() < count && after != Entry::BOTTOM {
                let rows = self.select_entries(list, partition, &after, limit).await?;
                // Postgres has been heard down to here.
                let floor = rows.get(limit - 1).cloned().unwrap_or(Entry::BOTTOM);

                let take = (count - merged.len()).min(MAX_QUERY);
                let members = rows.iter().map(|row| &*row.1).collect();
                let op = Overlay { after: &after, take, members };
                let (now, mut entries, known) =
                    self.ask_list(&OVERLAY, (partition, list), &op).await?;
                if !now.still_at(std::mem::replace(&mut stamp, now)) {
                    continue;
                }

                if keep == Keep::Yes {
                    let op = Extend { stamp, after: &after, entries: &rows, floor: &floor };
                    match self.ask_list(&EXTEND, (partition, list), &op).await {
                        Ok(true) => {}
                        Ok(false) | Err(Error::Full) => keep = Keep::No,
                        Err(error) => return Err(error),
                    }
                }

                entries.retain(|entry| *entry >= floor);
                entries
                    .extend(rows.into_iter().zip(known).filter(|(_, known)| !known).map(|it| it.0));
                entries.sort_unstable_by(|a, b| b.cmp(a));
                entries.truncate(take);
                after = entries.get(take - 1).cloned().unwrap_or(floor);
                merged.append(&mut entries);
                limit = (limit * 2).min(MAX_QUERY);
            }
            Ok((merged, keep))
        })
    }

    /// Up to `limit` entries below `after`, as Postgres has them.
    pub(crate) async fn select_entries(
        &self,
        list: &Name,
        partition: Partition,
        Entry(after_rank, after_id): &Entry,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        let source = self.source(list)?;
        let (Source { rank, id, .. }, members) = (source, source.members());
        let (rows, id_type) = (source.rows_of_one_list(), id_type(members));
        let (indexed, bound) = (rank.indexed(), rank.to_indexed("$3"));
        let (column, strands) = source.strands.unwrap_or(("0", 1));
        let strands = (0..strands).map(|value| {
            format!(
                "(SELECT {indexed} AS place, {id} AS member FROM {rows} AND {column} = {value} \
                 AND ({indexed}, {id}) < ({bound}, $4::{id_type}) ORDER BY {indexed} DESC, {id} DESC LIMIT $5::bigint)"
            )
        });
        let sql = format!(
            "SELECT {} AS rank, member::text AS id FROM ({}) strands ORDER BY place DESC, member DESC LIMIT $5::bigint",
            rank.to_number("place"),
            strands.collect::<Vec<_>>().join(" UNION ALL "),
        );
        let query = sqlx::query_as(composed(sql))
            .bind(partition.number())
            .bind(source.family.id.parts(list.id()))
            .bind(after_rank)
            // Only the ends of a list have no member, and there the rank decides.
            .bind(if after_id.is_empty() { "0" } else { after_id })
            .bind(limit.to_string());
        source.entries(bounded(query.fetch_all(&self.postgres.loads)).await?)
    }
}

impl Source {
    pub(crate) fn members(&self) -> &'static Family {
        match self.family.shape {
            Shape::List { members, .. } => members,
            _ => self.family,
        }
    }

    /// Ranks and IDs from Postgres, spelled as Redis has them.
    pub(crate) fn entries(&self, rows: Vec<(i64, String)>) -> Result<Vec<Entry>> {
        let entries =
            rows.into_iter().map(|(rank, id)| Some(Entry(rank, self.members().respell(&id)?)));
        entries.collect::<Option<_>>().ok_or_else(|| Error::bug("a list's source gave no ID"))
    }
}
