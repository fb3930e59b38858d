//! The folder of `plaudit dev`. Other commands find its secret and its stores there.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use rand::distr::{Alphanumeric, SampleString};

use super::options::Urls;

pub(super) const JWT_SECRET: &str = "jwt-secret";

#[derive(Args)]
pub(super) struct DataDir {
    /// Where `plaudit dev` keeps its data
    #[arg(
        long = "data-dir",
        env = "PLAUDIT_DATA_DIR",
        default_value = ".plaudit",
        value_name = "DIR"
    )]
    pub path: PathBuf,
}

impl DataDir {
    /// Creates the folder, and has it to itself until the returned file is dropped.
    pub fn lock(&self) -> Result<File> {
        let dir = self.path.display();
        let lock = self.folder("").and_then(|path| Ok(File::create(path.join("lock"))?))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another `plaudit dev` is using {dir}; stop it or choose another --data-dir")
            }
            locked => Ok(locked.map(|()| lock)?),
        }
    }

    /// A folder in it that only its owner can enter.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        created.with_context(|| format!("can't create {}", path.display()))?;
        Ok(path)
    }

    /// A random secret that is made once and kept.
    pub fn secret(&self, name: &str) -> Result<String> {
        if let Some(secret) = self.read(name)? {
            return Ok(secret);
        }
        let secret = Alphanumeric.sample_string(&mut rand::rng(), 48);
        self.write(name, &secret)?;
        Ok(secret)
    }

    pub fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => text.map(Some).with_context(|| format!("can't read {}", path.display())),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path.join(name);
        let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
        let written = file
            .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_all()));
        written.with_context(|| format!("can't write {}", path.display()))
    }

    pub fn publish_urls(&self, redis: &str, database: &str) -> Result<()> {
        self.write("redis-url", redis)?;
        self.write("database-url", database)
    }

    /// The stores of the `plaudit dev` that is running here.
    pub fn urls(&self) -> Result<Urls> {
        if !File::open(self.path.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err()) {
            bail!(
                "set PLAUDIT_REDIS_URL and PLAUDIT_DATABASE_URL, or run `plaudit dev` on {}",
                self.path.display()
            );
        }
        Ok(Urls { redis_url: self.read("redis-url")?, database_url: self.read("database-url")? })
    }
}
