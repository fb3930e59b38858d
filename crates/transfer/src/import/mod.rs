//! Imports articles, games and comments from CSV, TSV or JSON Lines.
//!
//! `reader` turns a file into rows of named fields, and `cell` and `time` turn fields into values.
//! Each kind then makes the request that a client would have made. `run` sends those a chunk at a
//! time, while it flushes those before, so neither this process nor Redis holds much of the file.

mod articles;
mod cell;
mod columns;
mod comments;
mod doubts;
mod games;
mod lines;
mod origin;
mod reader;
mod run;
mod time;
mod waiting;

use std::{path::Path, time::Duration};

use anyhow::Result;
use plaudit_store::Store;

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Articles, with their votes.
    Articles,
    /// Games.
    Games,
    /// Comments and replies, with their likes and stars.
    Comments,
}

/// How a file is read.
#[derive(Default)]
pub struct Options {
    /// Fields, each with the column that it is in.
    pub map: Vec<(String, String)>,
    /// Fields, each with the value of every row that has none.
    pub set: Vec<(String, String)>,
    /// A `strftime` pattern for times.
    pub time_format: Option<String>,
    /// Keeps this file's IDs apart from those of other sites.
    pub source: String,
    /// How long after its own time an article takes votes.
    pub vote_window: Duration,
    /// Only checks.
    pub dry_run: bool,
}

/// Follows an import.
pub trait Observer {
    /// So many bytes of the file have been read.
    fn progress(&self, bytes: u64);
    /// The row that starts on `line` was left out.
    fn refused(&self, line: u64, cause: &str);
}

/// What became of a file's rows.
#[derive(Debug, Default)]
pub struct Summary {
    /// Rows that went in, or in a dry run would have.
    pub imported: u64,
    /// Rows that were there already.
    pub present: u64,
    /// Rows that were left out.
    pub refused: u64,
}

/// Imports a file. It may be interrupted at any point, and run again to finish.
pub async fn import(
    store: &Store,
    kind: Kind,
    path: &Path,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Summary> {
    match kind {
        Kind::Articles => run::run::<articles::Article>(store, path, options, observer).await,
        Kind::Games => run::run::<games::Game>(store, path, options, observer).await,
        Kind::Comments => run::run::<comments::Comment>(store, path, options, observer).await,
    }
}
