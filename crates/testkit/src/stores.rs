//! Redis and Postgres for one test, and the ways to start services on them.

use std::{num::NonZeroU8, ops::Deref, path::Path, time::Duration};

use plaudit::{Listeners, Settings, Target};
use plaudit_server::{Edge, Tokens};
use plaudit_store::{Config, Store};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{Certificates, Client, Database, Deployment, Node, Proxy, Topology, postgres};

/// The secret of every test's tokens.
pub const SECRET: &str = "a secret that is only good for tests";

/// How a site differs from the usual one.
#[derive(Clone)]
#[allow(missing_docs, reason = "each is a `PLAUDIT_*` variable")]
pub struct Options {
    pub topology: Topology,
    /// Further lines of `redis.conf`.
    pub redis_settings: String,
    /// Whether the services reach the stores through proxies. Only a single Redis has one.
    pub proxied: bool,
    /// Whether Redis is reached over TLS. Only a [`Node`] trusts its certificate.
    pub redis_tls: bool,
    pub redis_managed: bool,
    pub game_partitions: Option<u8>,
    pub cache_ttl: Duration,
    pub flush_interval: Duration,
    pub vote_window: Duration,
    pub rate_limits: &'static str,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            topology: Topology::from_environment(),
            redis_settings: String::new(),
            proxied: true,
            rate_limits: "off",
            redis_tls: false,
            redis_managed: false,
            game_partitions: None,
            cache_ttl: Duration::from_mins(10),
            flush_interval: Duration::from_mins(30),
            vote_window: Duration::from_hours(7 * 24),
        }
    }
}

impl Options {
    /// For a test that needs one Redis, whatever the others run on.
    pub fn single() -> Self {
        Self { topology: Topology::Single, ..Self::default() }
    }
}

/// Redis and Postgres with no service yet.
pub struct Stores {
    /// Redis.
    pub redis: Deployment,
    /// Postgres.
    pub postgres: Database,
    /// What the services reach a single Redis through.
    pub to_redis: Proxy,
    /// What the services reach Postgres through.
    pub to_postgres: Proxy,
    /// How services on them are started.
    pub options: Options,
    dir: TempDir,
}

impl Stores {
    /// Starts both, empty.
    pub async fn start(options: Options) -> Self {
        let dir = TempDir::with_prefix("plaudit-").unwrap();
        if options.redis_tls {
            Certificates::create(dir.path());
        }
        let database = dir.path().join("postgres");
        let (redis, postgres) = tokio::join!(
            Deployment::start(dir.path(), options.topology, &options.redis_settings),
            Database::start(&database),
        );
        let to_redis = Proxy::start(redis.port(0), false).await;
        let to_postgres = Proxy::start(postgres.port, true).await;
        Self { redis, postgres, to_redis, to_postgres, options, dir }
    }

    /// A folder that goes when they do.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// What a service connects with.
    pub fn config(&self) -> Config {
        let Options { proxied, topology, cache_ttl, game_partitions, .. } = self.options;
        let mut redis_url = self.redis.url();
        if proxied && topology == Topology::Single {
            redis_url = redis_url
                .replace(&self.redis.port(0).to_string(), &self.to_redis.port().to_string());
        }
        Config {
            redis_url,
            redis_managed: self.options.redis_managed,
            database_url: postgres::url(if proxied {
                self.to_postgres.port()
            } else {
                self.postgres.port
            }),
            cache_ttl,
            game_partitions: game_partitions.and_then(NonZeroU8::new),
        }
    }

    /// The same as `PLAUDIT_*` variables.
    pub fn variables(&self) -> Vec<(String, String)> {
        let Config { redis_url, database_url, game_partitions, .. } = self.config();
        let millis = |duration: Duration| format!("{}ms", duration.as_millis());
        let variables = [
            ("REDIS_URL", redis_url),
            ("DATABASE_URL", database_url),
            ("REDIS_MANAGED", self.options.redis_managed.to_string()),
            ("RATE_LIMITS", self.options.rate_limits.to_owned()),
            ("JWT_SECRET", SECRET.to_owned()),
            ("CACHE_TTL", millis(self.options.cache_ttl)),
            ("FLUSH_INTERVAL", millis(self.options.flush_interval)),
            ("VOTE_WINDOW", millis(self.options.vote_window)),
        ];
        let partitions = game_partitions.map(|count| ("GAME_PARTITIONS", count.to_string()));
        let variables = variables
            .into_iter()
            .chain(partitions)
            .map(|(name, value)| (format!("PLAUDIT_{name}"), value));
        let trusted = Certificates::find(self.dir())
            .map(|it| ("SSL_CERT_FILE".into(), it.authority.display().to_string()));
        variables.chain(trusted).collect()
    }

    /// Runs `program` on them to its end; see [`run`](crate::run).
    pub async fn run(&self, program: &str, args: &str) -> Result<String, String> {
        crate::run(program, self.dir(), &self.variables(), args).await
    }

    /// Starts `program serve target` on them.
    pub async fn node(&self, program: impl AsRef<Path>, target: &str) -> Node {
        self.node_with(program, target, &[]).await
    }

    /// The same with more `PLAUDIT_*` variables, each named without that prefix.
    pub async fn node_with(
        &self,
        program: impl AsRef<Path>,
        target: &str,
        more: &[(&str, &str)],
    ) -> Node {
        let more =
            more.iter().map(|(name, value)| (format!("PLAUDIT_{name}"), (*value).to_owned()));
        let variables = self.variables().into_iter().chain(more).collect();
        Node::start(program.as_ref(), target, variables, self.dir()).await
    }

    /// Starts every service in this process, with connections and caches of its own. What
    /// they warn of is shown if the test fails.
    pub async fn replica(&self) -> Replica {
        let log = tracing_subscriber::fmt().with_env_filter("plaudit=warn").with_ansi(false);
        log.with_test_writer().try_init().ok();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = Client::connect(listener.local_addr().unwrap().port());
        let store = plaudit::connect(&self.config()).await.unwrap();
        let Options { flush_interval, vote_window, .. } = self.options;
        let rate_limits = self.options.rate_limits.parse().unwrap();
        let edge = Edge { rate_limits, ..Edge::new(Tokens::new(Some(SECRET), None).unwrap()) };
        let settings = Settings { edge, drain_delay: Duration::ZERO, flush_interval, vote_window };
        let listeners = Listeners { grpc: listener, metrics: None };
        let stopping = CancellationToken::new();
        let serving =
            plaudit::serve(Target::All, listeners, store.clone(), settings, stopping.clone());
        let serving = AbortOnDropHandle::new(tokio::spawn(async { serving.await.unwrap() }));
        Replica { store, client, stopping, serving }
    }
}

/// Every service, running in the test's process. It dereferences to an anonymous client.
pub struct Replica {
    /// Its handle on the stores.
    pub store: Store,
    client: Client,
    stopping: CancellationToken,
    serving: AbortOnDropHandle<()>,
}

impl Replica {
    /// Stops it as SIGTERM would.
    pub async fn stop(&mut self) {
        self.stopping.cancel();
        (&mut self.serving).await.unwrap();
    }
}

impl Deref for Replica {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
