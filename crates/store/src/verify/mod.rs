//! Checks Postgres against itself, and Redis against Postgres, while the site serves.
//!
//! Postgres always holds the state after some prefix of each journal, and each check is one
//! statement, so writes that are under way can't make it disagree with itself.

mod cached;

use std::fmt;

use futures_util::TryStreamExt;

use crate::{Result, Store, postgres::composed};

/// A stored figure that is not what it should be.
#[derive(Debug)]
pub struct Difference {
    subject: String,
    figure: String,
    stored: Option<String>,
    expected: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [stored, expected] =
            [&self.stored, &self.expected].map(|it| it.as_deref().unwrap_or("absent"));
        write!(f, "{}: {} is {stored}, and should be {expected}", self.subject, self.figure)
    }
}

impl Store {
    /// Reports each difference as it is found. Writes that have not been flushed are not checked.
    pub async fn verify(&self, mut report: impl FnMut(Difference)) -> Result<()> {
        let sizes = format!(
            "SELECT format('list %s in partition %s', to_json(list), partition), 'size', \
             stored.size::text, coalesce(counted.size, 0)::text \
             FROM list_sizes stored LEFT JOIN ({}) counted USING (partition, list)",
            self.recount(),
        );
        let mut connection = self.postgres.bulk().await?;
        for check in self.schemas.iter().flat_map(|schema| schema.checks).copied().chain([&*sizes])
        {
            let sql = format!(
                "SELECT * FROM ({check}) figures (subject, figure, stored, expected) \
                 WHERE stored IS DISTINCT FROM expected"
            );
            let mut rows = sqlx::query_as(composed(sql)).fetch(&mut connection);
            while let Some((subject, figure, stored, expected)) = rows.try_next().await? {
                report(Difference { subject, figure, stored, expected });
            }
        }
        for partition in self.partitions() {
            self.verify_cached(partition, &mut report).await?;
        }
        Ok(())
    }
}
