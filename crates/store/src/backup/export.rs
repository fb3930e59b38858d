use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File},
    io::{BufWriter, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use futures_util::TryStreamExt;

use super::{FORMAT, MANIFEST, Manifest, in_file};
use crate::{Archived, Result, Retention, Store, postgres::composed};

impl Store {
    /// Writes a backup of all that was acknowledged before this call into `dir`, which must be new
    /// or empty. Returns how many rows it has.
    pub async fn export(&self, dir: &Path) -> Result<u64> {
        DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(in_file(dir))?;
        if fs::read_dir(dir).map_err(in_file(dir))?.next().is_some() {
            return Err(in_file(dir)("the folder is not empty"));
        }
        self.flush_completely(Retention::Usual).await?;

        let mut connection = self.postgres.snapshot().await?;
        let mut counts = BTreeMap::new();
        for &Archived { table, .. } in self.archived() {
            let path = dir.join(format!("{table}.jsonl"));
            let mut file = BufWriter::new(File::create_new(&path).map_err(in_file(&path))?);
            let sql = format!("SELECT (to_jsonb(record) - 'partition')::text FROM {table} record");
            let mut rows = sqlx::query_scalar::<_, String>(composed(sql)).fetch(&mut connection);
            let count = counts.entry(table.to_owned()).or_default();
            while let Some(row) = rows.try_next().await? {
                writeln!(file, "{row}").map_err(in_file(&path))?;
                *count += 1;
            }
            file.flush().and_then(|()| file.get_ref().sync_all()).map_err(in_file(&path))?;
        }

        let last_ids = sqlx::query_as("SELECT name, last FROM counters WHERE name <> 'epoch'");
        let last_ids = last_ids.fetch_all(&mut connection).await?.into_iter().collect();
        let manifest = Manifest { format: FORMAT, rows: counts, last_ids };
        let (path, json) = (dir.join(MANIFEST), serde_json::to_string_pretty(&manifest)?);
        let written = File::create_new(&path)
            .and_then(|mut file| writeln!(file, "{json}").and_then(|()| file.sync_all()));
        written.map_err(in_file(&path))?;
        Ok(manifest.rows.values().sum())
    }
}
