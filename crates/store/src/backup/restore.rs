use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
};

use serde_json::Value;
use sqlx::{Connection, PgConnection};

use super::{FORMAT, MANIFEST, Manifest, in_file};
use crate::{Archived, Error, Result, Retention, Store, postgres::composed, records::Object};

/// About how many bytes of rows go into one statement.
const BATCH_BYTES: usize = 2 << 20;

impl Store {
    /// Restores a backup into an empty installation, all or nothing. Returns how many rows it had.
    pub async fn restore(&self, dir: &Path) -> Result<u64> {
        let manifest = read_manifest(&dir.join(MANIFEST))?;
        self.flush_completely(Retention::Usual).await?;
        let mut connection = self.postgres.bulk().await?;
        let mut transaction = connection.begin().await?;
        let watermarks =
            || sqlx::query_scalar::<_, i64>("SELECT watermark FROM partitions ORDER BY id");
        let before = watermarks().fetch_all(&mut *transaction).await?;

        for archived @ Archived { table, .. } in self.archived() {
            let path = dir.join(format!("{table}.jsonl"));
            let rows = self.restore_table(&mut transaction, archived, &path).await?;
            if manifest.rows.get(*table) != Some(&rows) {
                return Err(in_file(&path)(format!(
                    "it has {rows} rows, which is not what the manifest says"
                )));
            }
        }
        sqlx::raw_sql(composed(self.refill_sizes())).execute(&mut *transaction).await?;
        for (name, last) in &manifest.last_ids {
            let query =
                sqlx::query("UPDATE counters SET last = greatest(last, $2) WHERE name = $1");
            query.bind(name).bind(last).execute(&mut *transaction).await?;
        }

        // Redis knows the installation as empty. Putting Postgres an epoch ahead makes it start again.
        sqlx::query(include_str!("outrun_redis.sql")).execute(&mut *transaction).await?;
        let mut is_untouched = watermarks().fetch_all(&mut *transaction).await? == before;
        for partition in self.partitions() {
            is_untouched &= self.status(partition).await?.backlog == 0;
        }
        if !is_untouched {
            return Err(Error::setup(
                "the installation took writes during the restore; restore before it serves users",
            ));
        }
        transaction.commit().await?;
        for partition in self.partitions() {
            self.open(partition).await?;
        }
        Ok(manifest.rows.values().sum())
    }

    async fn restore_table(
        &self,
        connection: &mut PgConnection,
        archived: &Archived,
        path: &Path,
    ) -> Result<u64> {
        let Archived { table, game_column } = archived;
        let (has_rows, columns): (bool, String) = sqlx::query_as(composed(format!(
            "SELECT EXISTS (SELECT FROM {table}), string_agg(quote_ident(attname), ', ') FROM pg_attribute \
             WHERE attrelid = '{table}'::regclass AND attnum > 0 AND attgenerated = '' AND NOT attisdropped"
        )))
        .fetch_one(&mut *connection)
        .await?;
        if has_rows {
            return Err(Error::setup(format!(
                "a backup can only be restored into an empty installation, and this one has {table}"
            )));
        }
        let insert = format!(
            "INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::json)"
        );

        let mut lines = BufReader::new(File::open(path).map_err(in_file(path))?).lines().peekable();
        let (mut count, mut batch, mut bytes) = (0, Vec::new(), 0);
        while let Some(line) = lines.next() {
            count += 1;
            let at_line =
                |error: &dyn std::fmt::Display| in_file(path)(format!("line {count}: {error}"));
            let line = line.map_err(|error| at_line(&error))?;
            let mut row: Object = serde_json::from_str(&line).map_err(|error| at_line(&error))?;
            if let Some(column) = game_column {
                let game = row.get(*column).and_then(Value::as_str).unwrap_or_default().parse();
                let game = game.map_err(|problem| at_line(&format_args!("{column} {problem}")))?;
                row.insert("partition".into(), self.partition_of(&game).number().into());
            }
            batch.push(row);
            bytes += line.len();
            if bytes >= BATCH_BYTES || lines.peek().is_none() {
                let query =
                    sqlx::query(composed(insert.clone())).bind(serde_json::to_string(&batch)?);
                query
                    .execute(&mut *connection)
                    .await
                    .map_err(|error| in_file(path)(Error::from(error)))?;
                (batch, bytes) = (Vec::new(), 0);
            }
        }
        Ok(count)
    }
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    let missing = |error| in_file(path)(format!("{error}; the folder is not a finished export"));
    let manifest: Value =
        serde_json::from_slice(&fs::read(path).map_err(missing)?).map_err(in_file(path))?;
    if manifest["format"] != FORMAT {
        return Err(in_file(path)(format!(
            "its format is {}, and this release reads format {FORMAT}",
            manifest["format"]
        )));
    }
    serde_json::from_value(manifest).map_err(in_file(path))
}
