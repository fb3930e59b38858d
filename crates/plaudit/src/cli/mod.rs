//! The command line. Every option is also a `PLAUDIT_*` variable.

mod backup;
mod data_dir;
mod dev;
mod flush;
mod import;
mod logging;
mod options;
mod serve;
mod token;
mod user;
mod verify;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A backend for ranked articles, groups and game reviews, served over gRPC.
#[derive(Parser)]
#[command(name = "plaudit", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: logging::Logging,
}

#[derive(Subcommand)]
enum Command {
    /// Start a private Redis and Postgres, and serve everything
    Dev(dev::Dev),
    /// Serve one target, on stores that are run elsewhere
    Serve(serve::Serve),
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
    pub async fn run(self) -> Result<()> {
        self.logging.start()?;
        match self.command {
            Command::Dev(dev) => dev.run().await?,
            Command::Serve(serve) => serve.run().await?,
            Command::Token(token) => token.run()?,
            Command::Flush(installation) => flush::flush(&installation.connect().await?).await?,
            Command::Status(installation) => flush::status(&installation.connect().await?).await?,
            Command::Import(import) => import.run().await?,
            Command::Export(backup) => backup.export().await?,
            Command::User(user) => user.run().await?,
            Command::Verify(installation) => verify::verify(&installation.connect().await?).await?,
        }
        Ok(())
    }
}
