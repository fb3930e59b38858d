//! A backup is a folder: one JSON Lines file for each table, and a manifest that is written last.
//! It says nothing of partitions, so it can be restored into any number of them.

mod export;
mod restore;

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use crate::{Archived, Error, Store};

const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// How many rows each table has.
    rows: BTreeMap<String, u64>,
    /// The last ID that had been leased, for articles and for games' comments.
    last_ids: BTreeMap<String, i64>,
}

impl Store {
    pub(crate) fn archived(&self) -> Vec<&'static Archived> {
        self.schemas.iter().flat_map(|schema| schema.archived).collect()
    }
}

/// Names the file that an error is about.
fn in_file<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |error| Error::setup(format!("{}: {error}", path.display()))
}
