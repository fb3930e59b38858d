//! The options of the commands that serve.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgAction, Args, builder::BoolishValueParser};
use plaudit_server::{Edge, Provider, RateLimits, Tokens};
use tokio::net::TcpListener;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use super::options::{Secret, Voting, duration};
use crate::{Listeners, Settings};

#[derive(Args)]
pub(super) struct Addresses {
    /// The address to serve gRPC on
    #[arg(long, env = "PLAUDIT_LISTEN", default_value = "127.0.0.1:50051")]
    pub listen: SocketAddr,
    /// An address for /metrics and the health service, with no TLS
    #[arg(long, env = "PLAUDIT_METRICS_LISTEN")]
    pub metrics_listen: Option<SocketAddr>,
}

impl Addresses {
    pub async fn bind(&self) -> Result<Listeners> {
        let bind = async |address, flag| {
            TcpListener::bind(address).await.with_context(|| {
                format!("can't listen on {address}; choose another address with {flag}")
            })
        };
        let metrics = match self.metrics_listen {
            Some(address) => Some(bind(address, "--metrics-listen").await?),
            None => None,
        };
        Ok(Listeners { grpc: bind(self.listen, "--listen").await?, metrics })
    }
}

#[derive(Args)]
#[expect(clippy::struct_field_names, reason = "they name the flags")]
struct Tls {
    /// A PEM file with the server's certificate chain, to serve TLS
    #[arg(long, env = "PLAUDIT_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// A PEM file with its private key
    #[arg(long, env = "PLAUDIT_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// A PEM file of authorities; each client must then have a certificate from one of them
    #[arg(long, env = "PLAUDIT_TLS_CLIENT_CA", value_name = "FILE")]
    tls_client_ca: Option<PathBuf>,
}

impl Tls {
    fn config(&self) -> Result<Option<ServerTlsConfig>> {
        let read = |path: &Path| {
            std::fs::read(path).with_context(|| format!("can't read {}", path.display()))
        };
        let identity = match (&self.tls_cert, &self.tls_key, &self.tls_client_ca) {
            (None, None, None) => return Ok(None),
            (Some(cert), Some(key), _) => Identity::from_pem(read(cert)?, read(key)?),
            _ => bail!("TLS needs both PLAUDIT_TLS_CERT and PLAUDIT_TLS_KEY"),
        };
        let mut config = ServerTlsConfig::new().identity(identity).timeout(Duration::from_secs(10));
        if let Some(authorities) = &self.tls_client_ca {
            config = config.client_ca_root(Certificate::from_pem(read(authorities)?));
        }
        Server::builder()
            .tls_config(config.clone())
            .context("the PLAUDIT_TLS files can't be used")?;
        Ok(Some(config))
    }
}

/// How the services behave.
#[derive(Args)]
pub(super) struct Serving {
    #[command(flatten)]
    pub addresses: Addresses,
    #[command(flatten)]
    tls: Tls,
    /// When a client is asked to connect anew, so that load reaches new replicas
    #[arg(long, env = "PLAUDIT_MAX_CONNECTION_AGE", default_value = "5m", value_parser = duration)]
    max_connection_age: Duration,
    /// How long to go on serving after SIGTERM, while load balancers notice
    #[arg(long, env = "PLAUDIT_DRAIN_DELAY", default_value = "0s", value_parser = humantime::parse_duration)]
    drain_delay: Duration,
    /// List every target's services in reflection, for a proxy in front of them all
    #[arg(long, env = "PLAUDIT_REFLECT_ALL", action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    reflect_all: bool,
    #[command(flatten)]
    pub secret: Secret,
    /// Where an identity provider publishes its keys, to accept its tokens
    #[arg(long, env = "PLAUDIT_JWKS_URL")]
    jwks_url: Option<String>,
    /// The `iss` that the provider's tokens must have
    #[arg(long, env = "PLAUDIT_JWT_ISSUER")]
    jwt_issuer: Option<String>,
    /// The `aud` that the provider's tokens must have
    #[arg(long, env = "PLAUDIT_JWT_AUDIENCE")]
    jwt_audience: Option<String>,
    /// How fast each user may write; any of these settings, or `off`
    #[arg(long, env = "PLAUDIT_RATE_LIMITS", default_value = RateLimits::DEFAULT)]
    rate_limits: RateLimits,
    /// How often the worker flushes to Postgres
    #[arg(long, env = "PLAUDIT_FLUSH_INTERVAL", default_value = "30m", value_parser = duration)]
    flush_interval: Duration,
    #[command(flatten)]
    voting: Voting,
}

impl Serving {
    pub async fn settings(&self, secret: Option<&str>) -> Result<Settings> {
        let provider = match (&self.jwks_url, &self.jwt_issuer, &self.jwt_audience) {
            (None, ..) if secret.is_none() => bail!("set PLAUDIT_JWT_SECRET or PLAUDIT_JWKS_URL"),
            (None, ..) => None,
            (Some(url), Some(issuer), Some(audience))
                if !issuer.is_empty() && !audience.is_empty() =>
            {
                Some(
                    Provider::connect(url, issuer, audience)
                        .await
                        .map_err(|error| anyhow!(error))?,
                )
            }
            _ => bail!("PLAUDIT_JWKS_URL needs PLAUDIT_JWT_ISSUER and PLAUDIT_JWT_AUDIENCE"),
        };
        Ok(Settings {
            edge: Edge {
                tokens: Tokens::new(secret, provider)?.into(),
                rate_limits: self.rate_limits,
                tls: self.tls.config()?,
                max_connection_age: self.max_connection_age,
                reflect_all: self.reflect_all,
            },
            drain_delay: self.drain_delay,
            flush_interval: self.flush_interval,
            vote_window: self.voting.vote_window,
        })
    }
}
