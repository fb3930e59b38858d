//! All that is held about one user. Each feature names its own share of it, as a [`Trace`].

mod erase;

use std::io;

use futures_util::TryStreamExt;
use plaudit_keys::UserId;

use crate::{Error, Result, Retention, Store, Trace, postgres::composed};

impl Store {
    /// Features that build on others come first.
    fn traces(&self) -> Vec<&'static Trace> {
        self.schemas.iter().rev().flat_map(|schema| schema.traces).collect()
    }

    /// Hands each record about `user` to `take`, with its kind, as one line of JSON.
    pub async fn export_user(
        &self,
        user: &UserId,
        mut take: impl FnMut(&str, &str) -> io::Result<()>,
    ) -> Result<()> {
        let _turn = self.accounts.enter().await?;
        self.flush_completely(Retention::Usual).await?;
        let mut connection = self.postgres.snapshot().await?;
        for Trace { kind, export, .. } in self.traces() {
            let sql = format!("SELECT to_json(record)::text FROM ({export}) record");
            let mut records = sqlx::query_scalar::<_, String>(composed(sql))
                .bind(user.as_str())
                .fetch(&mut connection);
            while let Some(record) = records.try_next().await? {
                take(kind, &record)
                    .map_err(|error| Error::setup(format!("can't write the export: {error}")))?;
            }
        }
        Ok(())
    }
}
