//! Writes: worked out in this process, and stored by one script that checks, changes the data and
//! appends to the journal, or does nothing.
//!
//! A write is a function on a [`Transaction`]. `writer` runs all that wait for a partition in one,
//! so a record that many of them touch is stored, ranked and journaled once.

mod cell;
mod commit;
mod exchange;
mod history;
mod ids;
mod known;
mod lists;
mod marks;
mod quota;
mod records;
mod requests;
mod transaction;
mod writer;

use std::sync::Arc;

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use plaudit_keys::{Partition, UserId};

pub use history::{History, Imprint};
pub use lists::Places;
pub use marks::MarkSet;
pub use quota::Quota;
pub use requests::{Created, RequestId};
pub use transaction::Transaction;
pub(crate) use writer::Writers;

use self::cell::Cell;
use crate::{Error, Pending, Result, Store, marks::Question, records::Keep};

/// A write misses once for each thing that it needs, and again for each that a flush and an expiry
/// take away before it is back.
const MAX_MISSES: usize = 32;

/// On whose behalf a write is made.
#[derive(Clone)]
pub enum Origin {
    /// A user, who is refused while they are being erased.
    User(UserId),
    /// The same, for what they did on another site. It is unlikely to be read soon, so the records
    /// that it creates are parked.
    Import(UserId),
    /// Nobody's.
    Upkeep,
}

/// A write of any type, which keeps the result of its last run.
trait Write: Send + Sync {
    fn origin(&self) -> &Origin;
    /// Returns whether its changes are to stand.
    fn run(&self, transaction: &mut Transaction) -> bool;
}

struct Call<Change, T, E> {
    origin: Origin,
    change: Change,
    result: Mutex<Option<Result<T, E>>>,
}

impl<Change, T: Send, E: Send> Write for Call<Change, T, E>
where
    Change: Fn(&mut Transaction) -> Result<T, E> + Send + Sync,
{
    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn run(&self, transaction: &mut Transaction) -> bool {
        self.result.lock().insert((self.change)(transaction)).is_ok()
    }
}

/// What became of a write in its batch.
#[derive(Clone)]
enum Outcome {
    /// The result of its last run holds.
    Settled,
    /// It needs what only Postgres has.
    Missing(Vec<Miss>),
    Failed(Error),
}

#[derive(Clone)]
enum Miss {
    Cell(Cell),
    Ids,
}

impl Store {
    /// Makes a write, loading what it needs. It is durable once this returns.
    ///
    /// `change` may run several times, and on guesses, so it must touch nothing but the
    /// transaction. Only a run on the true data counts. If that fails, nothing is changed.
    pub async fn write<T, E>(
        &self,
        partition: Partition,
        origin: Origin,
        change: impl Fn(&mut Transaction) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let call = Arc::new(Call { origin, change, result: None.into() });
        self.settle(partition, call.clone()).await?;
        call.result.lock().take().unwrap_or_else(|| Err(Error::bug("a write never ran").into()))
    }

    fn settle(&self, partition: Partition, write: Arc<dyn Write>) -> Pending<'_, ()> {
        Box::pin(async move {
            for _ in 0..MAX_MISSES {
                match self.writers.submit(self, partition, write.clone()).await? {
                    Outcome::Settled => return Ok(()),
                    Outcome::Failed(error) => return Err(error),
                    Outcome::Missing(misses) => {
                        try_join_all(misses.into_iter().map(|it| self.supply(partition, it)))
                            .await?;
                    }
                }
            }
            Err(Error::unavailable("Redis keeps dropping the data that a write needs"))
        })
    }

    async fn supply(&self, partition: Partition, miss: Miss) -> Result<()> {
        let Miss::Cell(cell) = miss else { return self.renew_lease(partition).await };
        let (family, id) = cell.name().parts();
        let (family, id) = (self.table(family)?.family, id.to_owned());
        match cell {
            Cell::Mark(_, user) => {
                let question = Question { id, users: vec![user] };
                self.load_marks(partition, family, question).await.map(drop)
            }
            _ => self.load_records(partition, family, vec![id], Keep::Yes).await.map(drop),
        }
    }
}
