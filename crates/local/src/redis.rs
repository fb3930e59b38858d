use std::{fs, net::Ipv4Addr, path::Path};

use anyhow::{Context, Result};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{Process, process::find_program};

/// Every write is on disk before it is acknowledged, and nothing is evicted. At Redis's own minimum
/// for a rewrite, a busy site would fork it every few seconds.
const DURABLE: &str = "appendonly yes\nappendfsync always\nsave \"\"\nmaxmemory-policy noeviction\n\
    auto-aof-rewrite-min-size 512mb\n";

/// A running Redis.
pub struct Redis {
    /// The server.
    pub process: Process,
    /// Where it listens, with the password.
    pub url: String,
}

impl Redis {
    /// Starts a durable Redis with its data in `dir`. `settings` are further lines of `redis.conf`.
    pub async fn start(dir: &Path, port: u16, password: &str, settings: &str) -> Result<Self> {
        Self::launch(dir, port, password, &format!("{DURABLE}{settings}"), &[]).await
    }

    /// Starts a sentinel. `settings` are lines of `sentinel.conf`.
    pub async fn start_sentinel(
        dir: &Path,
        port: u16,
        password: &str,
        settings: &str,
    ) -> Result<Self> {
        Self::launch(dir, port, password, settings, &["--sentinel"]).await
    }

    async fn launch(
        dir: &Path,
        port: u16,
        password: &str,
        settings: &str,
        mode: &[&str],
    ) -> Result<Self> {
        let program = find_program(&["redis-server", "valkey-server"], vec![])
            .context("redis-server is not installed; install Redis 7 or later, or Valkey")?;
        fs::create_dir_all(dir)?;
        let config = format!("bind 127.0.0.1\nport {port}\nrequirepass {password}\n{settings}\n");
        fs::write(dir.join("redis.conf"), config)?;

        let mut command = Process::command(&program);
        command.current_dir(dir).arg("redis.conf").args(mode);
        let mut process = Process::spawn("Redis", &mut command, &dir.join("redis.log"))?;
        process.await_ready(async || answers(port, password).await.unwrap_or(false)).await?;
        Ok(Self { process, url: format!("redis://:{password}@127.0.0.1:{port}") })
    }
}

/// Whether it has loaded its data.
async fn answers(port: u16, password: &str) -> std::io::Result<bool> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    stream.write_all(format!("AUTH {password}\r\nPING\r\n").as_bytes()).await?;
    let mut reply = [0; 12];
    stream.read_exact(&mut reply).await?;
    Ok(&reply == b"+OK\r\n+PONG\r\n")
}
