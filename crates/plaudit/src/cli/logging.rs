use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub(super) struct Logging {
    /// What to log, such as `warn` or `plaudit_store=debug`
    #[arg(long, env = "PLAUDIT_LOG", global = true, default_value = "warn,plaudit=info")]
    log: String,
    /// How to write log lines to standard error
    #[arg(long, env = "PLAUDIT_LOG_FORMAT", global = true, default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    pub fn start(&self) -> Result<()> {
        let filter = EnvFilter::try_new(&self.log).context("PLAUDIT_LOG is not a log filter")?;
        let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr);
        match self.log_format {
            Format::Text => logger.with_ansi(stderr().is_terminal()).with_target(false).init(),
            Format::Json => logger.json().flatten_event(true).init(),
        }
        Ok(())
    }
}
