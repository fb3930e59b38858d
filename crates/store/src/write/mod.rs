//! Writes: one script checks, changes the data and appends to the journal, or does nothing.

mod history;
mod quota;

use std::time::Duration;

use plaudit_keys::{Partition, UserId};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use history::History;
pub use quota::Quota;

use crate::{
    Error, Module, Pending, Record, Result, Row, Store,
    marks::Question,
    records::Keep,
    script::{Effect, Script, pack},
};

/// A script misses once for each thing that it needs, and again for each that a flush and an
/// expiry take away before it is back.
const MAX_MISSES: usize = 32;

/// A script that changes data, and answers with a `Reply` or a `Refusal`. See `write.lua`.
pub struct WriteScript<Reply, Refusal>(Script<Outcome<Reply, Refusal>>);

impl<Reply, Refusal> WriteScript<Reply, Refusal> {
    /// A script that may `require` the store's modules and those in `libraries`.
    pub const fn new(source: &'static str, libraries: &'static [&'static [Module]]) -> Self {
        Self(Script::with_libraries(Effect::Write, source, libraries))
    }
}

/// The reply of a script that creates a record and takes a request ID.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", bound = "")]
pub enum Created<R: Record> {
    /// This call created it.
    New(Row<R>),
    /// An earlier call with the same request ID did.
    Repeated(R::Id),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome<Reply, Refusal> {
    Done(Reply),
    Refused(Refusal),
    Missing(Miss),
    /// For so many microseconds.
    Limited(u64),
    Blocked,
}

/// What a script needs and Redis lacks.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Miss {
    Records { family: String, ids: Vec<String> },
    Mark { family: String, id: String, user: UserId },
    Ids,
}

impl Store {
    /// Runs a write, loading what it needs. It is durable once this returns.
    pub async fn write<Reply: DeserializeOwned, Refusal: DeserializeOwned>(
        &self,
        script: &'static WriteScript<Reply, Refusal>,
        partition: Partition,
        op: &impl Serialize,
    ) -> Result<Result<Reply, Refusal>> {
        let op = pack(op)?;
        for _ in 0..MAX_MISSES {
            match self.run(&script.0, partition, op.clone()).await? {
                Outcome::Done(reply) => return Ok(Ok(reply)),
                Outcome::Refused(refusal) => return Ok(Err(refusal)),
                Outcome::Limited(wait) => return Err(Error::Limited(Duration::from_micros(wait))),
                Outcome::Blocked => return Err(Error::Blocked),
                Outcome::Missing(miss) => self.supply(partition, miss).await?,
            }
        }
        Err(Error::unavailable("Redis keeps dropping the data that a write needs"))
    }

    fn supply(&self, partition: Partition, miss: Miss) -> Pending<'_, ()> {
        Box::pin(async move {
            match miss {
                Miss::Records { family, ids } => {
                    let family = self.table(&family)?.family;
                    self.load_records(partition, family, ids, Keep::Yes).await.map(drop)
                }
                Miss::Mark { family, id, user } => {
                    let family = self.table(&family)?.family;
                    let question = Question { id, users: vec![user] };
                    self.load_marks(partition, family, question).await.map(drop)
                }
                Miss::Ids => self.renew_lease(partition).await,
            }
        })
    }
}
