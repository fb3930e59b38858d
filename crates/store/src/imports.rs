//! Lets one import run at a time, and tells it what earlier ones brought in.

use foldhash::HashMap;
use sqlx::PgConnection;

use crate::{
    Error, Result, Retention, Store,
    postgres::{bounded, composed},
};

/// The advisory lock of imports: "plaudit" in ASCII.
const LOCK: i64 = 0x0070_6c61_7564_6974;

/// The right to import. It ends when this is dropped or the process dies.
pub struct Importing(PgConnection);

/// A row that an import created.
#[derive(Clone, Copy)]
pub struct Imported {
    /// The ID that it was given.
    pub id: i64,
    /// A hash of what it said.
    pub digest: u32,
}

impl Store {
    /// Takes the right to import, and flushes what an interrupted import left in Redis.
    pub async fn begin_import(&self) -> Result<Importing> {
        let mut connection = self.postgres.bulk().await?;
        // An importer that was just killed may hold the lock for a moment longer.
        sqlx::raw_sql("SET lock_timeout = '2s'; SET enable_seqscan = off; SET jit = off")
            .execute(&mut connection)
            .await?;
        let locked =
            sqlx::query("SELECT pg_advisory_lock($1)").bind(LOCK).execute(&mut connection).await;
        locked.map_err(|_| Error::setup("another import is running; wait for it to finish"))?;
        self.flush_completely(Retention::Usual).await?;
        Ok(Importing(connection))
    }
}

impl Importing {
    /// The flushed rows of `table` that have these import keys.
    pub async fn find(
        &mut self,
        table: &'static str,
        keys: &[u128],
    ) -> Result<HashMap<u128, Imported>> {
        let sql = format!(
            "SELECT n, id, import_digest \
             FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY asked (scope, key, n), LATERAL ( \
             SELECT id, import_digest FROM {table} WHERE import_scope = scope AND import_key = key LIMIT 1) found"
        );
        let (high, low): (Vec<_>, Vec<_>) = keys.iter().copied().map(halves).unzip();
        let query = sqlx::query_as(composed(sql)).bind(high).bind(low);
        let rows: Vec<(i64, i64, i64)> = bounded(query.fetch_all(&mut self.0)).await?;
        let found = rows.into_iter().filter_map(|(n, id, digest)| {
            Some((
                keys[usize::try_from(n).ok()? - 1],
                Imported { id, digest: digest.try_into().ok()? },
            ))
        });
        Ok(found.collect())
    }
}

/// An import key as its two columns.
#[expect(clippy::cast_possible_truncation, reason = "each half keeps its own bits")]
pub(crate) fn halves(key: u128) -> (i64, i64) {
    ((key >> 64) as i64, key as i64)
}
