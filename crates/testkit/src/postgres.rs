use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::{Path, PathBuf},
};

use nix::sys::signal::Signal;
use plaudit_local::{Postgres, Process};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};

use crate::{Certificates, eventually, node::end, reserve_port};

const PASSWORD: &str = "postgres-password";

/// A Postgres that a test can query, kill and restart.
pub struct Database {
    dir: PathBuf,
    pub(crate) port: u16,
    process: Option<Process>,
}

impl Database {
    /// Creates and starts one in `dir`.
    pub async fn start(dir: &Path) -> Self {
        let mut database = Self { dir: dir.into(), port: reserve_port(), process: None };
        database.restart().await;
        database
    }

    /// Its URL, with no proxy in between.
    pub fn url(&self) -> String {
        url(self.port)
    }

    /// `kill -9`, of the postmaster. Its other processes exit when they notice.
    pub fn kill(&mut self) {
        end(self.process.take(), Signal::SIGKILL);
    }

    /// Kills it if it is running, and starts it again.
    pub async fn restart(&mut self) {
        self.kill();
        // It refuses to start until the last process of its earlier life has gone.
        let mut attempts = 0;
        eventually("Postgres starts", async || {
            attempts += 1;
            match Postgres::start(&self.dir, self.port, PASSWORD).await {
                Ok(postgres) => self.process = Some(postgres.process),
                Err(error) => assert!(attempts < 200, "{error:#}"),
            }
            self.process.is_some()
        })
        .await;
    }

    /// Has it accept connections over TLS too.
    pub async fn offer_tls(&mut self, certificates: &Certificates) {
        let data = self.dir.join("data");
        let owner = fs::metadata(&data).unwrap().uid();
        for (from, to) in
            [(&certificates.certificate, "server.crt"), (&certificates.key, "server.key")]
        {
            fs::copy(from, data.join(to)).unwrap();
            fs::set_permissions(data.join(to), Permissions::from_mode(0o600)).unwrap();
            chown(data.join(to), Some(owner), None).unwrap();
        }
        self.sql("ALTER SYSTEM SET ssl = on").await;
        self.restart().await;
    }

    /// The tables that have `text` in any column of any row.
    pub async fn mentions(&self, text: &str) -> Vec<String> {
        let tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").await;
        let search = |table| {
            format!(
                "SELECT DISTINCT '{table}' FROM {table} record WHERE strpos(record::text, '{text}') > 0"
            )
        };
        self.sql(&tables.iter().map(search).collect::<Vec<_>>().join(" UNION ALL ")).await
    }

    /// Makes every statement on `table` wait, until the returned connection is dropped.
    pub async fn lock(&self, table: &str) -> PgConnection {
        let mut connection = PgConnection::connect(&self.url()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; LOCK {table}")))
            .execute(&mut connection)
            .await
            .unwrap();
        connection
    }

    /// Runs statements, and returns the rows as `psql` would print them, with `|` between columns.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        let mut connection = PgConnection::connect(&self.url()).await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await;
        let rows = rows.unwrap_or_else(|error| panic!("{error} in {sql}"));
        connection.close().await.unwrap();
        let print = |row: &sqlx::postgres::PgRow| {
            let columns = (0..row.len())
                .map(|at| row.get_unchecked::<Option<String>, _>(at).unwrap_or_default());
            columns.collect::<Vec<_>>().join("|")
        };
        rows.iter().map(print).collect()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        end(self.process.take(), Signal::SIGQUIT);
    }
}

pub(crate) fn url(port: u16) -> String {
    format!("postgres://plaudit:{PASSWORD}@127.0.0.1:{port}/postgres?sslmode=disable")
}
