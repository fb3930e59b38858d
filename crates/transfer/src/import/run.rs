//! Sends a file's rows to the store, a chunk at a time.

use std::{collections::VecDeque, path::Path};

use anyhow::{Context, Result, bail};
use foldhash::{HashMap, HashSet};
use futures_util::{StreamExt, stream};
use plaudit_server::Error;
use plaudit_store::{Imported, Importing, Retention, Store};
use serde::{Serialize, de::DeserializeOwned};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Observer, Options, Summary,
    cell::Row,
    columns::{Columns, Fields},
    doubts::Doubts,
    origin::{Origin, Origins},
    reader::{Numbered, Reader},
    waiting::Waiting,
};

const CHUNK_ROWS: usize = 10_000;
const CHUNK_BYTES: usize = 8 << 20;
/// Enough to keep Redis busy, and few enough that the site's own writes don't queue behind them.
const IN_FLIGHT: usize = 768;
/// Up to so many chunks are written while the ones before are flushed.
const CHUNKS_AHEAD: usize = 5;

const STOPPED: &str = "the import stopped, and can be run again to finish";

/// One kind of row, checked and ready to write.
pub(super) trait Item: Serialize + DeserializeOwned {
    const FIELDS: &'static Fields;
    /// The table that keeps its [`Origin`], if it has one.
    const TABLE: Option<&'static str>;

    /// Applies every rule that needs no store.
    fn parse(row: &Row, options: &Options, origins: &mut Origins) -> Result<Self, Refusal>;

    fn origin(&self) -> Option<Origin> {
        None
    }

    /// What it is about. Rows that share this are written together, and so share most of the work.
    #[expect(clippy::unnecessary_literal_bound, reason = "others borrow it")]
    fn subject(&self) -> &str {
        ""
    }

    /// The key of the row that it answers.
    fn parent(&self) -> Option<u128> {
        None
    }

    /// Writes it, under the ID that its parent got. Returns its own ID, or `None` if nothing changed.
    async fn write(
        &self,
        store: &Store,
        options: &Options,
        parent_id: i64,
    ) -> Result<Option<i64>, Error>;
}

/// Why a row is left out.
pub(super) struct Refusal(String);

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self(cause)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

struct Run<'a> {
    store: &'a Store,
    options: &'a Options,
    observer: &'a dyn Observer,
    importing: Importing,
    summary: Summary,
    /// Rows of this round and of the one before, which Postgres may not have yet.
    recent: [HashMap<u128, Imported>; 2],
    waiting: Waiting,
    /// Replies in `waiting` whose parents have come.
    released: VecDeque<(u64, usize)>,
}

pub(super) async fn run<T: Item>(
    store: &Store,
    path: &Path,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Summary> {
    let in_file = || path.display().to_string();
    let open = || Reader::open(path, Columns::new(T::FIELDS, options)?).with_context(in_file);
    let (mut reader, mut doubts) = (open()?, Doubts::default());
    let mut rows = read_chunk(&mut reader, &mut doubts).with_context(in_file)?;
    // In a sorted file the answer may be far down. A pipe can't be read twice to find it.
    if doubts.is_open() && path.is_file() {
        let mut ahead = open()?;
        while doubts.is_open()
            && !read_chunk(&mut ahead, &mut doubts).with_context(in_file)?.is_empty()
        {}
    }
    doubts.check().with_context(in_file)?;

    let importing = store.begin_import().await?;
    let (summary, recent, waiting, released) = Default::default();
    let mut run = Run { store, options, observer, importing, summary, recent, waiting, released };
    let mut origins = Origins::new(&options.source);
    while !rows.is_empty() || !run.released.is_empty() {
        let flusher = store.clone();
        let flush = AbortOnDropHandle::new(tokio::spawn(async move {
            flusher.flush_completely(Retention::Brief).await
        }));
        for _ in 0..CHUNKS_AHEAD {
            let items = run.parse::<T>(rows, &mut origins);
            run.write_chunk(items).await.context(STOPPED)?;
            observer.progress(reader.bytes_read());
            rows = read_chunk(&mut reader, &mut doubts).with_context(in_file)?;
            doubts.check().with_context(in_file)?;
            if flush.is_finished() {
                break;
            }
        }
        flush.await?.context(STOPPED)?;
        if !options.dry_run {
            run.recent[1] = std::mem::take(&mut run.recent[0]);
        }
    }
    for place in run.waiting.release_all() {
        let (line, _): (u64, T) = run.waiting.read(place)?;
        run.refuse(line, "parent_id names no comment on that game that was imported");
    }
    store.flush_completely(Retention::Brief).await?;
    Ok(run.summary)
}

fn read_chunk(reader: &mut Reader, doubts: &mut Doubts) -> Result<Vec<Numbered>> {
    let (mut rows, mut bytes) = (Vec::<Numbered>::new(), 0);
    while rows.len() < CHUNK_ROWS && bytes < CHUNK_BYTES {
        let Some(row) = reader.next()? else { break };
        bytes += row.1.as_ref().map_or(0, Row::bytes);
        rows.push(row);
    }
    doubts.note(&rows);
    Ok(rows)
}

impl Run<'_> {
    fn refuse(&mut self, line: u64, cause: &str) {
        self.summary.refused += 1;
        self.observer.refused(line, cause);
    }

    fn parse<T: Item>(&mut self, rows: Vec<Numbered>, origins: &mut Origins) -> Vec<(u64, T)> {
        let mut items = Vec::with_capacity(rows.len());
        for (line, row) in rows {
            match row.map_err(Refusal).and_then(|row| T::parse(&row, self.options, origins)) {
                Ok(item) => items.push((line, item)),
                Err(Refusal(cause)) => self.refuse(line, &cause),
            }
        }
        items
    }

    /// Writes the items, then up to a chunk of the replies that were waiting for them.
    async fn write_chunk<T: Item>(&mut self, mut items: Vec<(u64, T)>) -> Result<()> {
        let (mut replies, mut bytes) = (0, 0);
        loop {
            self.write(std::mem::take(&mut items)).await?;
            while replies < CHUNK_ROWS
                && bytes < CHUNK_BYTES
                && let Some(place) = self.released.pop_front()
            {
                items.push(self.waiting.read(place)?);
                (replies, bytes) = (replies + 1, bytes + place.1);
            }
            if items.is_empty() {
                return Ok(());
            }
        }
    }

    async fn write<T: Item>(&mut self, items: Vec<(u64, T)>) -> Result<()> {
        let known = self.look_up(&items).await?;
        let (mut ready, mut claimed) = (Vec::new(), HashSet::default());
        for (line, item) in items {
            let origin = item.origin();
            let earlier = origin.and_then(|origin| Some((origin, known.get(&origin.key)?)));
            match (earlier, item.parent().map(|key| (key, known.get(&key)))) {
                (Some((origin, earlier)), _) if origin.digest == earlier.digest => {
                    self.summary.present += 1
                }
                (Some(_), _) => self.refuse(
                    line,
                    "its id was imported with other content; give another site's file a --source",
                ),
                (None, Some((parent, None))) => self.waiting.add(parent, &(line, item))?,
                (None, _) if origin.is_some_and(|origin| !claimed.insert(origin.key)) => {
                    // Once its twin has been written, it is judged like any row that was there before.
                    let key = origin.map_or(0, |origin| origin.key);
                    self.waiting.add(key, &(line, item))?;
                }
                (None, parent) => {
                    ready.push((line, item, parent.and_then(|it| it.1).map_or(0, |it| it.id)))
                }
            }
        }

        ready.sort_by(|a, b| a.1.subject().cmp(b.1.subject()));
        let (store, options) = (self.store, self.options);
        let write = async |(_, item, parent_id): &(u64, T, i64)| {
            if options.dry_run { Ok(Some(0)) } else { item.write(store, options, *parent_id).await }
        };
        // Writes that have been sent are awaited even after a failure, so none lands after the run.
        let outcomes: Vec<_> = stream::iter(&ready).map(write).buffered(IN_FLIGHT).collect().await;
        for ((line, item, _), outcome) in ready.iter().zip(outcomes) {
            match (outcome, item.origin()) {
                (Ok(None), _) => self.summary.present += 1,
                (Ok(Some(id)), origin) => {
                    self.summary.imported += 1;
                    if let Some(Origin { key, digest }) = origin {
                        self.recent[0].insert(key, Imported { id, digest });
                        self.released.extend(self.waiting.release(key));
                    }
                }
                (Err(error), _) if error.is_refusal() => self.refuse(*line, &error.to_string()),
                (Err(error), _) => bail!("line {line}: {error}"),
            }
        }
        Ok(())
    }

    /// Those of the items, and of their parents, that have been imported.
    async fn look_up<T: Item>(&mut self, items: &[(u64, T)]) -> Result<HashMap<u128, Imported>> {
        let keys = items
            .iter()
            .flat_map(|(_, item)| [item.origin().map(|origin| origin.key), item.parent()]);
        let (mut known, mut unknown) = (HashMap::default(), Vec::new());
        for key in keys.flatten() {
            match self.recent.iter().find_map(|recent| recent.get(&key)) {
                Some(&imported) => drop(known.insert(key, imported)),
                None => unknown.push(key),
            }
        }
        if let Some(table) = T::TABLE.filter(|_| !unknown.is_empty()) {
            unknown.sort_unstable();
            known.extend(self.importing.find(table, &unknown).await?);
        }
        Ok(known)
    }
}
