//! Connections to one primary, good for as long as it stays the same server and the primary.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use plaudit_keys::Partition;
use redis::{
    AsyncConnectionConfig, ConnectionAddr, PushInfo, PushKind, aio::MultiplexedConnection,
};
use tokio_util::sync::CancellationToken;

use super::{Topology, info::Info, topology::connect};
use crate::{Error, Result};

/// The client's own second is too little for a TLS handshake on a busy machine.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(5);
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Session {
    pub reads: MultiplexedConnection,
    /// Apart from `reads`, since waiting for a replica blocks a connection.
    pub writes: MultiplexedConnection,
    /// See [`Info::history`].
    pub history: String,
    pub closed: CancellationToken,
    replicated: AtomicBool,
    full: AtomicBool,
    address: ConnectionAddr,
}

impl Session {
    pub async fn open(
        topology: &Arc<Topology>,
        partition: Partition,
        managed: bool,
    ) -> Result<Arc<Self>> {
        let primary = topology.locate(partition).await?;
        let closed = CancellationToken::new();
        let on_push = closed.clone();
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(RESPONSE_TIMEOUT))
            .set_push_sender(move |push: PushInfo| {
                if push.kind == PushKind::Disconnection {
                    on_push.cancel();
                }
                Ok::<_, ()>(())
            });
        // `reads` connects last. Had the server restarted in between, `writes` would be dead, so
        // what `reads` hears of the server is true for both.
        let writes = connect(&primary.node, &config).await?;
        let mut reads = connect(&primary.node, &config).await?;
        let info = Info::read(&mut reads).await?;
        let address = primary.node.addr().clone();
        if info.is_cluster() && !topology.is_cluster() {
            return Err(Error::setup("Redis is a cluster: use a redis+cluster:// URL"));
        }
        if !info.is_primary() {
            return Err(Error::unavailable(format!("Redis: {address} is not a primary")));
        }
        info.check(managed)?;

        let replicated = (primary.has_heir || info.has_replica()).into();
        let (history, full) = (info.history(), info.is_full().into());
        let session = Arc::new(Self { reads, writes, history, closed, replicated, full, address });
        tokio::spawn(Self::supervise(Arc::downgrade(&session), topology.clone(), partition));
        Ok(session)
    }

    /// Whether a write must reach a replica before it is acknowledged.
    pub fn is_replicated(&self) -> bool {
        self.replicated.load(Relaxed)
    }

    /// Whether Redis was at its limit of memory a moment ago.
    pub fn is_full(&self) -> bool {
        self.full.load(Relaxed)
    }

    /// Notices replicas that come and go, and a failover that leaves the connections open.
    async fn supervise(session: Weak<Self>, topology: Arc<Topology>, partition: Partition) {
        loop {
            tokio::time::sleep(RECHECK_INTERVAL).await;
            let Some(session) = session.upgrade().filter(|it| !it.closed.is_cancelled()) else {
                return;
            };
            // With nobody to ask, the primary stays, and so does any need for a replica.
            let has_heir = match topology.locate(partition).await {
                Ok(primary) if *primary.node.addr() != session.address => {
                    return session.closed.cancel();
                }
                Ok(primary) => primary.has_heir,
                Err(_) => session.is_replicated(),
            };
            let info = tokio::time::timeout(RECHECK_INTERVAL, session.info()).await;
            if let Ok(Ok(info)) = info {
                if !info.is_primary() || info.history() != session.history {
                    return session.closed.cancel();
                }
                session.replicated.store(has_heir || info.has_replica(), Relaxed);
                session.full.store(info.is_full(), Relaxed);
            }
        }
    }

    pub async fn info(&self) -> Result<Info> {
        Info::read(&mut self.reads.clone()).await
    }
}
