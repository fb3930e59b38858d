//! The options that several commands share.

use std::{num::NonZeroU8, time::Duration};

use anyhow::{Context, Result};
use clap::{ArgAction, Args, builder::BoolishValueParser};
use plaudit_store::{Config, Store};

use super::data_dir::DataDir;
use crate::connect;

/// Where the stores are.
#[derive(Args)]
pub(super) struct Urls {
    #[arg(long, env = "PLAUDIT_REDIS_URL", hide_env_values = true, help = REDIS_URL_HELP)]
    pub redis_url: Option<String>,
    #[arg(long, env = "PLAUDIT_DATABASE_URL", hide_env_values = true, help = DATABASE_URL_HELP)]
    pub database_url: Option<String>,
}

const REDIS_URL_HELP: &str = "redis://host:port, redis+cluster://h1:p1,h2:p2 or \
    redis+sentinel://h1:p1,h2:p2/name, with rediss in place of redis for TLS";
const DATABASE_URL_HELP: &str = "postgres://user:password@host/database";

/// How the stores are used.
#[derive(Args)]
pub(super) struct Storage {
    /// How long flushed, unused data stays in Redis
    #[arg(long, env = "PLAUDIT_CACHE_TTL", default_value = "10m", value_parser = duration)]
    cache_ttl: Duration,
    /// How many partitions hold the games; fixed at the first start [default: 1, or 16 on a cluster]
    #[arg(long, env = "PLAUDIT_GAME_PARTITIONS")]
    game_partitions: Option<NonZeroU8>,
    /// Redis is managed and replicated, so it needs no append-only file
    #[arg(long, env = "PLAUDIT_REDIS_MANAGED", action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    redis_managed: bool,
}

impl Storage {
    pub async fn connect(&self, urls: Urls) -> Result<Store> {
        let config = Config {
            redis_url: urls.redis_url.context("set PLAUDIT_REDIS_URL or --redis-url")?,
            database_url: urls
                .database_url
                .context("set PLAUDIT_DATABASE_URL or --database-url")?,
            redis_managed: self.redis_managed,
            cache_ttl: self.cache_ttl,
            game_partitions: self.game_partitions,
        };
        Ok(connect(&config).await?)
    }
}

/// The stores of a command that works on an installation: those that the URLs name or, with
/// neither, those of a running `plaudit dev`.
#[derive(Args)]
pub(super) struct Installation {
    #[command(flatten)]
    urls: Urls,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    data_dir: DataDir,
}

impl Installation {
    pub async fn connect(self) -> Result<Store> {
        let urls = match self.urls {
            Urls { redis_url: None, database_url: None } => self.data_dir.urls()?,
            urls => urls,
        };
        self.storage.connect(urls).await
    }
}

#[derive(Args)]
pub(super) struct Secret {
    /// The secret that tokens are signed with; 32 bytes or more
    #[arg(long, env = "PLAUDIT_JWT_SECRET", hide_env_values = true)]
    pub jwt_secret: Option<String>,
}

#[derive(Args)]
pub(super) struct Voting {
    /// How long a new article takes votes
    #[arg(long, env = "PLAUDIT_VOTE_WINDOW", default_value = "7d", value_parser = duration)]
    pub vote_window: Duration,
}

/// Reads a duration such as `30m`. The upper limit keeps times in microseconds below 2^53.
pub(super) fn duration(text: &str) -> Result<Duration> {
    let allowed = Duration::from_millis(10)..=Duration::from_hours(100 * 366 * 24);
    let duration = humantime::parse_duration(text)?;
    allowed.contains(&duration).then_some(duration).context("it must be from 10ms to 100years")
}
