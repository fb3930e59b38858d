//! Reads a Redis URL, and asks Sentinel or the cluster which node is a partition's primary.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use plaudit_keys::Partition;
use redis::{
    AsyncConnectionConfig, Client, ConnectionInfo, IntoConnectionInfo, ProtocolVersion, Value,
    aio::MultiplexedConnection, from_redis_value_ref, io::tcp::TcpSettings,
};
use url::form_urlencoded;

use crate::{Error, Result};

/// How long Sentinel or a cluster node may take to say where a primary is.
const LOCATE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Topology {
    kind: Kind,
    /// `redis://user:password@`, or as much of it as the URL has. A node's address follows it.
    origin: String,
    /// The primary itself, the sentinels, or some cluster nodes.
    seeds: Vec<ConnectionInfo>,
    next_seed: AtomicUsize,
    /// A connection to the seed that answered last.
    informant: Mutex<Option<MultiplexedConnection>>,
}

enum Kind {
    Single,
    Cluster,
    Sentinel { name: String },
}

pub(crate) struct Primary {
    pub node: ConnectionInfo,
    /// Whether a replica may take over from it, whether or not the primary can reach that replica.
    pub has_heir: bool,
}

impl Topology {
    pub fn parse(url: &str) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").ok_or_else(bad_url)?;
        let (transport, kind) = scheme.split_once('+').unwrap_or((scheme, ""));
        let (login, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, name) = rest.split_once('/').unwrap_or((rest, ""));
        let origin = format!("{transport}://{login}");
        let each_host = |origin: &str| -> Result<Vec<_>> {
            hosts.split(',').map(|host| node(&format!("{origin}{host}"))).collect()
        };
        let (kind, seeds) = match (transport, kind) {
            ("redis" | "rediss", "") => (Kind::Single, vec![node(url)?]),
            ("redis" | "rediss", "cluster") => (Kind::Cluster, each_host(&origin)?),
            ("redis" | "rediss", "sentinel") if !name.is_empty() => {
                let sentinels = each_host(&format!("{transport}://"))?;
                let sentinels = sentinels.into_iter().map(|node| sentinel_login(node, query));
                (Kind::Sentinel { name: name.to_owned() }, sentinels.collect())
            }
            _ => return Err(bad_url()),
        };
        Ok(Self { kind, origin, seeds, next_seed: 0.into(), informant: None.into() })
    }

    pub fn is_cluster(&self) -> bool {
        matches!(self.kind, Kind::Cluster)
    }

    pub async fn locate(&self, partition: Partition) -> Result<Primary> {
        let mut attempts = self.seeds.len();
        loop {
            let found = match &self.kind {
                Kind::Single => {
                    return Ok(Primary { node: self.seeds[0].clone(), has_heir: false });
                }
                Kind::Cluster => self.ask_cluster(partition).await,
                Kind::Sentinel { name } => self.ask_sentinel(name).await,
            };
            if found.is_ok() || attempts == 0 {
                return found;
            }
            self.distrust_informant();
            attempts -= 1;
        }
    }

    /// Asks the next seed from now on, since this one is down or out of date.
    pub fn distrust_informant(&self) {
        self.informant.lock().take();
    }

    async fn informant(&self) -> Result<MultiplexedConnection> {
        if let Some(connection) = self.informant.lock().clone() {
            return Ok(connection);
        }
        let seed = &self.seeds[self.next_seed.fetch_add(1, Ordering::Relaxed) % self.seeds.len()];
        let config = AsyncConnectionConfig::new().set_response_timeout(Some(LOCATE_TIMEOUT));
        let connection = connect(seed, &config).await?;
        Ok(self.informant.lock().insert(connection).clone())
    }

    async fn ask_cluster(&self, partition: Partition) -> Result<Primary> {
        let (slot, ranges): (u16, Vec<Vec<Value>>) = redis::pipe()
            .cmd("CLUSTER")
            .arg(&["KEYSLOT", &partition.prefix()])
            .cmd("CLUSTER")
            .arg("SLOTS")
            .query_async(&mut self.informant().await?)
            .await?;
        let found = ranges.iter().find_map(|range| {
            let [first, last, Value::Array(primary), replicas @ ..] = &range[..] else {
                return None;
            };
            let slots = from_redis_value_ref(first).ok()?..=from_redis_value_ref(last).ok()?;
            let host: String = from_redis_value_ref(primary.first()?).ok()?;
            let port = from_redis_value_ref(primary.get(1)?).ok()?;
            slots.contains(&slot).then_some((host, port, !replicas.is_empty()))
        });
        let (host, port, has_heir) = found
            .ok_or_else(|| Error::unavailable(format!("Redis: no node serves slot {slot}")))?;
        Ok(Primary { node: self.node_at(&host, port)?, has_heir })
    }

    async fn ask_sentinel(&self, name: &str) -> Result<Primary> {
        type Fields = std::collections::HashMap<String, String>;
        let mut informant = self.informant().await?;
        let mut ask = async |question: &str| {
            redis::cmd("SENTINEL")
                .arg(question)
                .arg(name)
                .query_async::<Value>(&mut informant)
                .await
        };
        let unknown = |_| Error::unavailable(format!("Redis: Sentinel knows no primary `{name}`"));
        let (host, port): (String, u16) =
            from_redis_value_ref(&ask("GET-MASTER-ADDR-BY-NAME").await?).map_err(unknown)?;
        let replicas: Vec<Fields> =
            from_redis_value_ref(&ask("REPLICAS").await?).map_err(unknown)?;
        let healthy = replicas
            .iter()
            .any(|replica| replica.get("flags").is_some_and(|flags| !flags.contains("s_down")));
        // A sentinel that is cut off from the others can't tell that the replicas are really gone.
        let has_heir = healthy || (!replicas.is_empty() && ask("CKQUORUM").await.is_err());
        Ok(Primary { node: self.node_at(&host, port)?, has_heir })
    }

    fn node_at(&self, host: &str, port: u16) -> Result<ConnectionInfo> {
        let host = if host.contains(':') { &format!("[{host}]") } else { host };
        node(&format!("{}{host}:{port}", self.origin))
    }
}

pub(crate) async fn connect(
    node: &ConnectionInfo,
    config: &AsyncConnectionConfig,
) -> Result<MultiplexedConnection> {
    let connection = Client::open(node.clone())?;
    connection.get_multiplexed_async_connection_with_config(config).await.map_err(|error| {
        Error::unavailable(format!("Redis: can't connect to {}: {error}", node.addr()))
    })
}

fn node(url: &str) -> Result<ConnectionInfo> {
    let node = url.into_connection_info().map_err(|_| bad_url())?;
    // Only with RESP3 does the client say that a connection has closed before it is next used.
    let settings = node.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
    Ok(node.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}

fn sentinel_login(node: ConnectionInfo, query: &str) -> ConnectionInfo {
    let settings = form_urlencoded::parse(query.as_bytes()).fold(
        node.redis_settings().clone(),
        |settings, (name, value)| match &*name {
            "sentinel_username" => settings.set_username(value),
            "sentinel_password" => settings.set_password(value),
            _ => settings,
        },
    );
    node.set_redis_settings(settings)
}

/// The message leaves the URL out, since it may hold a password.
fn bad_url() -> Error {
    Error::setup(
        "PLAUDIT_REDIS_URL must look like redis://host:port, redis+cluster://h1:p1,h2:p2 or \
         redis+sentinel://h1:p1,h2:p2/name, with rediss in place of redis for TLS",
    )
}
