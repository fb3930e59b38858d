//! Runs scripts on whichever node is a partition's primary.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use plaudit_keys::Partition;
use redis::{Cmd, RedisResult, Value, from_redis_value};
use tokio::sync::Mutex;

use super::{Topology, session::Session};
use crate::{
    Config, Error, Result,
    script::{Effect, Program},
};

/// Calls are held and retried for this long into an outage. After that they fail at once.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(25);
/// A list must be made to be read, even in a full Redis. There it is kept for just this long, unless
/// it has to catch up in steps.
const TTL_WHEN_FULL_MS: &str = "500";
const REPLICA_TIMEOUT_MS: u32 = 2_000;

pub(crate) struct Link {
    topology: Arc<Topology>,
    partition: Partition,
    managed: bool,
    cache_ttl_ms: String,
    session: Mutex<Option<Arc<Session>>>,
    failing_since: parking_lot::Mutex<Option<Instant>>,
}

/// Why one attempt failed.
enum Failure {
    /// The script did not run, or may safely run again.
    Retryable(Error),
    Final(Error),
}

impl Link {
    pub fn new(topology: Arc<Topology>, partition: Partition, config: &Config) -> Self {
        Self {
            topology,
            partition,
            managed: config.redis_managed,
            cache_ttl_ms: config.cache_ttl.as_millis().to_string(),
            session: None.into(),
            failing_since: None.into(),
        }
    }

    /// Runs a batch of operations and returns their replies. A write is never sent twice.
    pub async fn eval(&self, program: &Program, ops: &[Bytes]) -> Result<Vec<Vec<u8>>> {
        loop {
            match self.attempt(program, ops).await {
                Ok(replies) => {
                    self.failing_since.lock().take();
                    return Ok(replies);
                }
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Retryable(error)) => {
                    self.topology.distrust_informant();
                    let since = *self.failing_since.lock().get_or_insert_with(Instant::now);
                    if since.elapsed() > PATIENCE {
                        return Err(error);
                    }
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        }
    }

    /// The primary's used memory, as a percentage of its limit.
    pub async fn memory_percent(&self) -> Result<u64> {
        Ok(self.session().await?.info().await?.memory_percent())
    }

    async fn session(&self) -> Result<Arc<Session>> {
        let mut current = self.session.lock().await;
        if let Some(session) = current.as_ref().filter(|session| !session.closed.is_cancelled()) {
            return Ok(session.clone());
        }
        let session = Session::open(&self.topology, self.partition, self.managed).await?;
        Ok(current.insert(session).clone())
    }

    async fn attempt(&self, program: &Program, ops: &[Bytes]) -> Result<Vec<Vec<u8>>, Failure> {
        let session = self.session().await.map_err(|error| match error {
            Error::Setup(_) => Failure::Final(error),
            error => Failure::Retryable(error),
        })?;
        let is_write = program.effect == Effect::Write;
        let needs_replica = is_write || program.effect == Effect::Fence;
        let replicate = needs_replica && session.is_replicated();
        let send = async |command: &str, script: &str| {
            let mut eval = self.command(command, script, program, &session, replicate);
            for op in ops {
                eval.arg(&op[..]);
            }
            send(&session, eval, needs_replica, replicate).await
        };
        let reply = match send("EVALSHA", &program.sha).await {
            Err(error) if error.code() == Some("NOSCRIPT") => send("EVAL", &program.source).await,
            reply => reply,
        };
        let error = match reply {
            Ok(Some(replies)) => return Ok(replies),
            Ok(None) => {
                let error = Error::unavailable("Redis: no replica confirmed the write in time");
                return Err(Failure::Final(error));
            }
            Err(error) => error,
        };
        Err(match error.code() {
            Some("TRYAGAIN" | "ASK" | "LOADING" | "CLUSTERDOWN") => {
                Failure::Retryable(error.into())
            }
            Some("MOVED" | "READONLY" | "MASTERDOWN") => {
                session.closed.cancel();
                Failure::Retryable(error.into())
            }
            Some(_) => Failure::Final(error.into()),
            None => {
                session.closed.cancel();
                if is_write {
                    Failure::Final(error.into())
                } else {
                    Failure::Retryable(error.into())
                }
            }
        })
    }

    /// Makes the next attempt ask the server who it is.
    pub async fn reconnect(&self) {
        self.session.lock().await.take();
    }

    /// All of the command but its operations. `batch.lua` reads these arguments.
    fn command(
        &self,
        command: &str,
        script: &str,
        program: &Program,
        session: &Session,
        replicate: bool,
    ) -> Cmd {
        let mut eval = redis::cmd(command);
        let prefix = self.partition.prefix();
        eval.arg(script).arg(1 + program.families.len()).arg(prefix);
        for family in &program.families {
            eval.arg(family.prefix(self.partition));
        }
        let cache_ttl_ms = if session.is_full() { TTL_WHEN_FULL_MS } else { &self.cache_ttl_ms };
        eval.arg(&session.history).arg(cache_ttl_ms).arg(replicate);
        eval
    }
}

/// Returns `None` if the script ran and no replica confirmed it.
async fn send(
    session: &Session,
    eval: Cmd,
    needs_replica: bool,
    replicate: bool,
) -> RedisResult<Option<Vec<Vec<u8>>>> {
    let mut connection = if needs_replica { &session.writes } else { &session.reads }.clone();
    if !replicate {
        return eval.query_async(&mut connection).await.map(Some);
    }
    let (replies, replicas): (Value, Value) = redis::pipe()
        .add_command(eval)
        .cmd("WAIT")
        .arg(1)
        .arg(REPLICA_TIMEOUT_MS)
        .ignore_errors()
        .query_async(&mut connection)
        .await?;
    let replies = from_redis_value(replies.extract_error()?)?;
    Ok(matches!(replicas, Value::Int(1..)).then_some(replies))
}
