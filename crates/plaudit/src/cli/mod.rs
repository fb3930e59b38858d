//! The command line. Every option is also a `PLAUDIT_*` variable.

mod backup;
mod data_dir;
mod demo;
mod dev;
mod flush;
mod health;
mod import;
mod options;
mod serve;
mod serving;
mod telemetry;
mod token;
mod user;
mod verify;

use std::{num::NonZeroU8, thread::available_parallelism};

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A backend for ranked articles, groups and game reviews, served over gRPC.
#[derive(Parser)]
#[command(name = "plaudit", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads do the work [default: one less than there are cores, and at least 1]
    #[arg(long, env = "PLAUDIT_THREADS", global = true)]
    threads: Option<NonZeroU8>,
    #[command(flatten)]
    telemetry: telemetry::Telemetry,
}

#[derive(Subcommand)]
enum Command {
    /// Start a private Redis and Postgres, and serve everything
    Dev(dev::Dev),
    /// Serve one target, on stores that are run elsewhere
    Serve(serve::Serve),
    /// Ask a running service on this machine whether it is serving
    Health(serving::Addresses),
    /// Print a token for a user
    Token(token::Token),
    /// Write everything that is waiting in Redis to Postgres now
    Flush(options::Installation),
    /// Show what is waiting to be flushed, and since when
    Status(options::Installation),
    /// Flush, then recompute every count, rating and rank, and list each difference
    Verify(options::Installation),
    /// Bring in articles, games or comments from a file, or restore an export
    #[command(subcommand)]
    Import(import::Import),
    /// Write one consistent copy of everything into a folder
    Export(backup::Backup),
    /// Export or erase all that is held about one user
    #[command(subcommand)]
    User(user::User),
}

impl Cli {
    /// Runs the command.
    pub fn run(self) -> Result<()> {
        let service = match &self.command {
            Command::Serve(serve) => format!("plaudit-{:?}", serve.target).to_lowercase(),
            _ => "plaudit".to_owned(),
        };
        let command = self.telemetry.observe(service, Box::pin(self.command.run()));
        runtime(self.threads)?.block_on(command)
    }
}

impl Command {
    async fn run(self) -> Result<()> {
        match self {
            Self::Health(addresses) => health::health(&addresses).await?,
            Self::Dev(dev) => Box::pin(dev.run()).await?,
            Self::Serve(serve) => serve.run().await?,
            Self::Token(token) => token.run()?,
            Self::Flush(installation) => flush::flush(&installation.connect().await?).await?,
            Self::Status(installation) => flush::status(&installation.connect().await?).await?,
            Self::Import(import) => import.run().await?,
            Self::Export(backup) => backup.export().await?,
            Self::User(user) => user.run().await?,
            Self::Verify(installation) => verify::verify(&installation.connect().await?).await?,
        }
        Ok(())
    }
}

/// The runtime that commands run on. By default it leaves a core free, since every batch waits for
/// Redis, which often shares the machine.
pub fn runtime(threads: Option<NonZeroU8>) -> std::io::Result<tokio::runtime::Runtime> {
    let threads = match threads {
        Some(threads) => threads.get().into(),
        None => (available_parallelism()?.get() - 1).max(1),
    };
    tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()
}
