//! Made-up content for `plaudit dev --demo`. It goes in as any import would.

use std::{fs, path::Path, time::Duration};

use anyhow::{Result, ensure};
use plaudit_store::Store;
use plaudit_transfer::import::{Kind, Observer, Options, import};

const FILES: [(Kind, &str); 3] = [
    (Kind::Articles, include_str!("articles.csv")),
    (Kind::Games, include_str!("games.csv")),
    (Kind::Comments, include_str!("comments.csv")),
];

/// Uses `dir` for a file of its own meanwhile.
pub(super) async fn fill(store: &Store, dir: &Path, vote_window: Duration) -> Result<()> {
    let options = Options { source: "demo".into(), vote_window, ..Options::default() };
    let path = dir.join("demo.csv");
    for (kind, rows) in FILES {
        fs::write(&path, rows)?;
        let summary = import(store, kind, &path, &options, &Unobserved).await?;
        ensure!(summary.refused == 0, "some of the demo's rows were refused");
    }
    Ok(fs::remove_file(path)?)
}

struct Unobserved;

impl Observer for Unobserved {
    fn progress(&self, _: u64) {}

    fn refused(&self, _: u64, _: &str) {}
}
