//! The keys of an identity provider, followed through their rotations.

use std::{
    net::IpAddr,
    sync::{Arc, Weak},
    time::Duration,
};

use bytes::Bytes;
use http::Uri;
use http_body_util::{BodyExt, Empty, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use jsonwebtoken::{
    DecodingKey, Header, Validation,
    jwk::{Jwk, PublicKeyUse},
};
use parking_lot::RwLock;
use plaudit_api::v1::ErrorReason;
use serde::Deserialize;
use tokio::{sync::Mutex, time::Instant};
use tower::BoxError;

use crate::Error;

/// How soon a key that the provider has withdrawn stops working.
const REFRESH_INTERVAL: Duration = Duration::from_mins(5);
/// Tokens with made-up key IDs can cause no more than one fetch in this time.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 1 << 20;

/// An identity provider whose tokens are accepted.
pub struct Provider(Arc<Shared>);

struct Shared {
    url: Uri,
    issuer: String,
    audience: String,
    client: Client<HttpsConnector<HttpConnector>, Empty<Bytes>>,
    /// The keys, and how often they have changed.
    keys: RwLock<(Vec<Jwk>, u64)>,
    /// When the last fetch began, and whether it succeeded.
    last_fetch: Mutex<(Instant, bool)>,
}

impl Provider {
    /// Fetches the keys at `url`, and keeps them up to date.
    pub async fn connect(url: &str, issuer: &str, audience: &str) -> Result<Self, BoxError> {
        let url =
            url.parse().ok().filter(is_private).ok_or("PLAUDIT_JWKS_URL must be an https URL")?;
        #[expect(
            deprecated,
            reason = "it picks the same TLS provider as the clients of Redis and Postgres"
        )]
        let connector = HttpsConnectorBuilder::new()
            .with_native_roots()?
            .https_or_http()
            .enable_http1()
            .build();
        let shared = Arc::new(Shared {
            url,
            issuer: issuer.to_owned(),
            audience: audience.to_owned(),
            client: Client::builder(TokioExecutor::new()).build(connector),
            keys: RwLock::default(),
            last_fetch: Mutex::new((Instant::now(), true)),
        });
        shared.fetch().await.map_err(|error| {
            format!("can't read the keys at PLAUDIT_JWKS_URL: {}", cause(&*error))
        })?;
        tokio::spawn(keep_fresh(Arc::downgrade(&shared)));
        Ok(Self(shared))
    }

    /// Changes whenever the keys do, so that no token outlives its key in a cache.
    pub(super) fn generation(&self) -> u64 {
        self.0.keys.read().1
    }

    /// The key that a token names, if it is meant for that token's algorithm. Adds the provider's
    /// issuer and audience to `rules`.
    pub(super) fn key_for(&self, header: &Header, rules: &mut Validation) -> Option<DecodingKey> {
        rules.set_issuer(&[&self.0.issuer]);
        rules.set_audience(&[&self.0.audience]);
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        let keys = self.0.keys.read();
        let fitting = keys.0.iter().filter(|key| {
            (header.kid.is_none() || key.common.key_id == header.kid)
                && key.common.key_algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
                && key
                    .common
                    .public_key_use
                    .as_ref()
                    .is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
        });
        fitting
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .find(|key| key.family() == header.alg.family())
    }

    /// Returns after a fetch that began later than this call. Callers share one.
    pub(super) async fn refresh(&self) -> Result<(), Error> {
        let (shared, asked) = (self.0.clone(), Instant::now());
        // In a task of its own, a caller that gives up can't cut a fetch short for the others.
        match tokio::spawn(async move { shared.refresh(asked).await }).await {
            Ok(true) => Ok(()),
            _ => Err(Error::new(
                ErrorReason::KeysUnavailable,
                "the identity provider's keys can't be read",
            )),
        }
    }
}

impl Shared {
    async fn refresh(&self, asked: Instant) -> bool {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.0 < asked {
            tokio::time::sleep_until(last_fetch.0 + MIN_INTERVAL).await;
            let (began, fetched) = (Instant::now(), self.fetch().await);
            if let Err(error) = &fetched {
                tracing::warn!(error = cause(&**error), "can't read the identity provider's keys");
            }
            *last_fetch = (began, fetched.is_ok());
        }
        last_fetch.1
    }

    async fn fetch(&self) -> Result<(), BoxError> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }

        let download = async {
            let response = self.client.get(self.url.clone()).await?;
            if !response.status().is_success() {
                return Err(format!("it answered {}", response.status()).into());
            }
            Limited::new(response.into_body(), MAX_BYTES).collect().await
        };
        let set: KeySet = serde_json::from_slice(
            &tokio::time::timeout(FETCH_TIMEOUT, download).await??.to_bytes(),
        )?;
        // A key of a kind that is unknown here does not spoil the others.
        let fetched: Vec<Jwk> =
            set.keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect();
        let mut keys = self.keys.write();
        if keys.0 != fetched {
            *keys = (fetched, keys.1 + 1);
        }
        Ok(())
    }
}

async fn keep_fresh(shared: Weak<Shared>) {
    loop {
        tokio::time::sleep(REFRESH_INTERVAL).await;
        let Some(shared) = shared.upgrade() else { return };
        shared.refresh(Instant::now()).await;
    }
}

/// Whether nobody on the way can swap the keys.
fn is_private(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback =
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    url.scheme_str() == Some("https") || url.scheme_str() == Some("http") && is_loopback
}

fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
