//! The rows that a chunk of the journal changed, and how they are written.

use std::{collections::BTreeMap, time::Duration};

use plaudit_keys::{Name, Partition};
use serde::Deserialize;
use serde_bytes::ByteBuf;
use sqlx::Acquire;

use super::{
    Ledger,
    columns::{Columns, Statement},
};
use crate::{
    Error, Result, Store, Table,
    lists::save_sizes,
    postgres::{bounded, within},
};

/// If Postgres refuses more rows than this, the fault is not theirs, and the flush fails.
const MAX_SET_ASIDE: usize = 100;

/// Generous, since deleting one thread may mark millions of replies.
const SAVE_TIMEOUT: Duration = Duration::from_mins(10);

/// A record or a mark, as a batch of writes left it.
#[derive(Deserialize)]
struct Change {
    family: String,
    id: String,
    /// Empty for a record.
    user: String,
    state: ByteBuf,
    #[serde(default)]
    content: Option<ByteBuf>,
}

/// The latest state of a row, and its latest content if that changed.
#[derive(Default)]
struct Latest {
    state: ByteBuf,
    content: Option<ByteBuf>,
}

/// Rows by ID and user. In this order, Postgres's indexes are written from one end to the other.
type Rows = BTreeMap<(String, String), Latest>;

/// A row that Postgres refused.
pub(super) struct SetAside {
    pub table: &'static Table,
    pub id: String,
    pub user: String,
    pub error: String,
}

#[derive(Default)]
pub(super) struct Changes {
    families: BTreeMap<&'static str, Rows>,
    /// The statements that save all the rows of a family, if they have been made ahead.
    prepared: BTreeMap<&'static str, Vec<Statement>>,
    /// How much each counted list has grown.
    steps: BTreeMap<Name, i64>,
    bytes: usize,
    /// The first and last ID that was handed out.
    pub minted: Option<(i64, i64)>,
}

impl Changes {
    /// Takes in the rows that earlier flushes set aside. Each is tried again, beneath any later
    /// change to it.
    async fn reopen_set_aside(&mut self, store: &Store, ledger: &mut Ledger) -> Result<()> {
        let query = sqlx::query_as(
            "DELETE FROM set_aside WHERE partition = $1 RETURNING family, id, user_id, state, content",
        );
        let rows: Vec<(_, _, _, Vec<u8>, Option<Vec<u8>>)> =
            bounded(query.bind(ledger.partition.number()).fetch_all(&mut *ledger.transaction))
                .await?;
        for (family, id, user, state, content) in rows {
            let family = store.table(String::as_str(&family))?.family.name;
            self.prepared.remove(family);
            let row = self.families.entry(family).or_default().entry((id, user));
            let latest = row.or_insert(Latest { state: state.into(), content: None });
            latest.content = latest.content.take().or(content.map(ByteBuf::from));
        }
        Ok(())
    }

    /// Adds a journal entry.
    pub fn add(&mut self, store: &Store, entry: &[u8]) -> Result<()> {
        let mut entry = rmp_serde::Deserializer::from_read_ref(entry);
        for change in Vec::<Change>::deserialize(&mut entry)? {
            self.insert(store, change)?;
        }
        self.minted = span(self.minted, Deserialize::deserialize(&mut entry)?);
        for (list, step) in Vec::<(Name, i64)>::deserialize(&mut entry)? {
            *self.steps.entry(list).or_default() += step;
        }
        Ok(())
    }

    fn insert(&mut self, store: &Store, change: Change) -> Result<()> {
        let rows = self.families.entry(store.table(&change.family)?.family.name).or_default();
        let latest = rows.entry((change.id, change.user)).or_default();
        self.bytes -= latest.len();
        latest.state = change.state;
        latest.content = change.content.or(latest.content.take());
        self.bytes += latest.len();
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.families.values().map(Rows::len).sum::<usize>() + self.steps.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Does what can be done for [`save`](Self::save) without Postgres.
    pub async fn prepare(&mut self, store: &Store, partition: Partition) -> Result<()> {
        for (family, rows) in &self.families {
            let statements = statements(store.table(family)?, partition, rows.iter()).await?;
            self.prepared.insert(family, statements);
        }
        Ok(())
    }

    /// Writes the rows, and sets aside those that Postgres refuses.
    pub async fn save(mut self, store: &Store, ledger: &mut Ledger) -> Result<Vec<SetAside>> {
        self.reopen_set_aside(store, ledger).await?;
        let mut set_aside = Vec::new();
        for table in store.tables().collect::<Vec<_>>() {
            let Some(rows) = self.families.get(table.family.name) else { continue };
            let (rows, mut prepared) =
                (Vec::from_iter(rows), self.prepared.remove(table.family.name));
            // Halving a refused set finds the rows at fault.
            let mut pending = vec![&rows[..]];
            while let Some(rows) = pending.pop() {
                let statements = match prepared.take() {
                    Some(prepared) => prepared,
                    None => statements(table, ledger.partition, rows.iter().copied()).await?,
                };
                match (try_save(ledger, statements).await?, rows) {
                    (None, _) => {}
                    (Some(error), _) if set_aside.len() >= MAX_SET_ASIDE => {
                        return Err(Error::setup(format!("Postgres refuses many rows: {error}")));
                    }
                    (Some(error), &[row]) => {
                        set_aside.push(put_aside(ledger, table, row, error).await?);
                    }
                    (Some(_), _) => {
                        let (first, second) = rows.split_at(rows.len() / 2);
                        pending.extend([second, first]);
                    }
                }
            }
        }
        save_sizes(store, ledger, &self.steps, !set_aside.is_empty()).await?;
        Ok(set_aside)
    }
}

impl Latest {
    fn len(&self) -> usize {
        self.state.len() + self.content.as_ref().map_or(0, |content| content.len())
    }
}

type Row<'a> = (&'a (String, String), &'a Latest);

/// The range from the start of `earlier` to the end of `later`.
pub(super) fn span(earlier: Option<(i64, i64)>, later: Option<(i64, i64)>) -> Option<(i64, i64)> {
    Some((earlier.or(later)?.0, later.or(earlier)?.1))
}

async fn statements<'a>(
    table: &'static Table,
    partition: Partition,
    rows: impl ExactSizeIterator<Item = Row<'a>>,
) -> Result<Vec<Statement>> {
    let mut columns = Columns::new(table, rows.len());
    for ((id, user), Latest { state, content }) in rows {
        columns.push(id, user, [state, content.as_ref().map_or(&[], |content| content)])?;
        // The process may be serving calls too.
        tokio::task::consume_budget().await;
    }
    Ok(table.save.iter().map(|statement| columns.query(statement, partition.number())).collect())
}

/// Runs all of the statements or, if Postgres refuses a value, none, and returns its complaint.
async fn try_save(ledger: &mut Ledger, statements: Vec<Statement>) -> Result<Option<String>> {
    let mut savepoint = bounded(ledger.transaction.begin()).await?;
    for query in statements {
        match within(SAVE_TIMEOUT, query.execute(&mut *savepoint)).await? {
            Ok(_) => {}
            Err(sqlx::Error::Database(error))
                if error.code().is_some_and(|it| blames_a_row(&it)) =>
            {
                bounded(savepoint.rollback()).await?;
                return Ok(Some(error.message().to_owned()));
            }
            Err(error) => return Err(error.into()),
        }
    }
    bounded(savepoint.commit()).await?;
    Ok(None)
}

/// A bad value, a broken constraint, a row too large, or an exception from a trigger.
fn blames_a_row(code: &str) -> bool {
    ["22", "23", "54", "P0"].iter().any(|class| code.starts_with(class))
}

async fn put_aside(
    ledger: &mut Ledger,
    table: &'static Table,
    ((id, user), latest): Row<'_>,
    error: String,
) -> Result<SetAside> {
    let query = sqlx::query("INSERT INTO set_aside VALUES ($1, $2, $3, $4, $5, $6, $7)")
        .bind(ledger.partition.number())
        .bind(table.family.name)
        .bind(id)
        .bind(user)
        .bind(latest.state.as_slice())
        .bind(latest.content.as_ref().map(|content| content.as_slice()))
        .bind(&error);
    bounded(query.execute(&mut *ledger.transaction)).await?;
    Ok(SetAside { table, id: id.clone(), user: user.clone(), error })
}
