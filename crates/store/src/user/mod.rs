//! All that is held about one user. Each feature names its own share of it, as a [`Trace`].

mod erase;

use futures_util::TryStreamExt;
use plaudit_keys::UserId;

pub use erase::Eraser;

use crate::{Result, Retention, Store, Trace, postgres::composed};

impl Store {
    /// Features that build on others come first.
    fn traces(&self) -> Vec<&'static Trace> {
        self.schemas.iter().rev().flat_map(|schema| schema.traces).collect()
    }

    /// Hands each record about `user` to `take`, with its kind, as JSON, until `take` says `false`.
    /// Returns whether it took them all.
    pub async fn export_user<Taken: Future<Output = bool>>(
        &self,
        user: &UserId,
        mut take: impl FnMut(&'static str, String) -> Taken,
    ) -> Result<bool> {
        let _turn = self.exports.enter().await?;
        self.flush_completely(Retention::Usual).await?;
        let mut connection = self.postgres.snapshot().await?;
        for Trace { kind, export, .. } in self.traces() {
            let sql = format!("SELECT to_json(record)::text FROM ({export}) record");
            let mut records =
                sqlx::query_scalar(composed(sql)).bind(user.as_str()).fetch(&mut connection);
            while let Some(record) = records.try_next().await? {
                if !take(kind, record).await {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
