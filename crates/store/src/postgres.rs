//! Connections to Postgres, its migrations, and what is fixed at an installation's first start.

use std::{num::NonZeroU8, time::Duration};

use plaudit_keys::GamePartitions;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::{Config, Error, Result};

const MIGRATIONS: &[(&str, &str)] = &[
    ("store", include_str!("../migrations/0001_store.sql")),
    ("articles", include_str!("../migrations/0002_articles.sql")),
    ("games", include_str!("../migrations/0003_games.sql")),
    ("comments", include_str!("../migrations/0004_comments.sql")),
];

/// Every statement is written to walk an index. Statistics lag behind a table that a flush has
/// just filled, and a plan outlives them, so the planner is told not to consider anything else. It
/// would otherwise go through all of a once small table for each changed row. The idle timeout
/// frees the row lock of a worker that hangs.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; \
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off; \
    SET enable_memoize = off; SET enable_sort = off; SET jit = off; \
    SET synchronous_commit = on; SET idle_in_transaction_session_timeout = '10s'";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) struct Postgres {
    /// For loads on a miss.
    pub loads: PgPool,
    /// For flushes, epochs and leases, which no flood of cold reads may starve.
    pub upkeep: PgPool,
    /// For a flush that holds its lock, and needs to see the tables without its own changes.
    pub beside_flush: PgPool,
    options: PgConnectOptions,
}

pub(crate) struct Installation {
    /// Tells this database's keys in Redis from another's.
    pub id: String,
    pub game_partitions: GamePartitions,
}

impl Postgres {
    /// Connects and applies pending migrations. A new installation gets `default_partitions` game
    /// partitions unless `config` says otherwise.
    pub async fn connect(config: &Config, default_partitions: u8) -> Result<(Self, Installation)> {
        let url = &config.database_url;
        let options = url.starts_with("postgres").then(|| url.parse::<PgConnectOptions>().ok());
        let options = options.flatten().ok_or_else(|| {
            Error::setup(
                "PLAUDIT_DATABASE_URL must look like postgres://user:password@host/database",
            )
        })?;
        let options = options.disable_statement_logging();
        let mut connection = bounded(options.connect()).await.map_err(|error| {
            let (host, port) = (options.get_host(), options.get_port());
            Error::unavailable(format!("can't connect to {host}:{port}: {error}"))
        })?;
        migrate(&mut connection).await?;
        let installation = install(&mut connection, config, default_partitions).await?;
        connection.close().await?;

        let pool = |size| {
            PgPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(CONNECT_TIMEOUT)
                .after_connect(|connection, _| {
                    Box::pin(async { connection.execute(SETTINGS).await.map(drop) })
                })
                .connect_lazy_with(options.clone())
        };
        Ok((Self { loads: pool(8), upkeep: pool(6), beside_flush: pool(1), options }, installation))
    }

    /// A connection of its own, with the planner left alone, for work that reads whole tables.
    pub async fn bulk(&self) -> Result<PgConnection> {
        bounded(self.options.connect()).await
    }

    /// A [`bulk`](Self::bulk) connection that sees the database as it is at its first query.
    pub async fn snapshot(&self) -> Result<PgConnection> {
        let mut connection = self.bulk().await?;
        connection
            .execute("SET timezone = 'UTC'; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            .await?;
        Ok(connection)
    }
}

/// Gives up on a statement that gets no answer.
pub(crate) async fn bounded<T>(statement: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    Ok(within(STATEMENT_TIMEOUT, statement).await??)
}

pub(crate) async fn within<T>(limit: Duration, statement: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(limit, statement)
        .await
        .map_err(|_| Error::unavailable("Postgres: no answer in time"))
}

/// Marks a statement that was put together from this program's own constants.
pub(crate) fn composed(sql: String) -> AssertSqlSafe<String> {
    AssertSqlSafe(sql)
}

async fn migrate(connection: &mut PgConnection) -> Result<()> {
    let (version, encoding): (i32, String) = sqlx::query_as(
        "SELECT current_setting('server_version_num')::int, current_setting('server_encoding')",
    )
    .fetch_one(&mut *connection)
    .await?;
    if version < 150_000 || encoding != "UTF8" {
        return Err(Error::setup("Postgres must be version 15 or later, with a UTF8 database"));
    }
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    let mut migrator = Migrator::with_migrations(migrations.collect());
    // During a rolling upgrade, a newer replica may have migrated further already.
    migrator.set_ignore_missing(true);
    let migrated = migrator.run_direct(None, connection, false).await;
    migrated.map_err(|error| Error::setup(format!("Postgres: can't migrate: {error}")))
}

async fn install(
    connection: &mut PgConnection,
    config: &Config,
    default_partitions: u8,
) -> Result<Installation> {
    let wanted = config.game_partitions.map_or(default_partitions, NonZeroU8::get);
    let (id, recorded): (String, i16) = sqlx::query_as(include_str!("install.sql"))
        .bind(i16::from(wanted))
        .fetch_one(connection)
        .await?;
    let recorded = u8::try_from(recorded).ok().and_then(NonZeroU8::new);
    let recorded = recorded.ok_or_else(|| Error::bug("impossible number of game partitions"))?;
    if config.game_partitions.is_some_and(|wanted| wanted != recorded) {
        return Err(Error::setup(format!(
            "PLAUDIT_GAME_PARTITIONS is {wanted}, but this installation was created with {recorded}"
        )));
    }
    Ok(Installation { id, game_partitions: GamePartitions(recorded) })
}
