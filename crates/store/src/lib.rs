//! Plaudit's storage: Redis takes every write and serves every hot read, and Postgres holds
//! everything up to the last flush. This is the only crate that talks to either, and it knows no
//! feature. A feature describes its data with [`Schema`], [`Record`] and [`List`], and changes it
//! in a [`Transaction`].
//!
//! Three rules keep the two stores in step:
//!
//! 1. A missing key is unknown, never empty. Whoever needs it loads it and tries again.
//! 2. A key with unflushed changes is pinned, and only a flush releases it. A list is never pinned:
//!    its unflushed moves are in a log, which it catches up with before it is read.
//! 3. Rows from Postgres fill only what Redis lacks, and only if nothing was released while they
//!    were being read.

mod backup;
mod batcher;
mod error;
mod gate;
mod imports;
mod journal;
mod lists;
mod marks;
mod misses;
mod partition;
mod postgres;
mod recent;
mod records;
mod redis;
mod schema;
mod script;
mod store;
mod user;
mod verify;
mod write;

pub use error::{Error, Result};
pub use imports::{Imported, Importing};
pub use journal::{Flushed, Retention, Status};
pub use lists::{List, Page, Pages, Paging, PagingError, View};
pub use records::{Record, Row};
pub use schema::{Archived, Field, Rank, Schema, Source, Table, Trace};
pub use store::{Config, Store};
pub use verify::Difference;
pub use write::{
    Created, History, Imprint, MarkSet, Origin, Places, Quota, RequestId, Transaction,
};

/// What a slow or much-used path returns. An `async fn` would be compiled again in every crate that
/// awaits it, and would make each of its callers' futures as large as its own.
type Pending<'a, T> = futures_util::future::BoxFuture<'a, Result<T>>;
