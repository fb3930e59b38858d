//! Runs a gRPC server: the layers, reflection, health, and an orderly stop.

use std::{convert::Infallible, sync::Arc, time::Duration};

use plaudit_store::Store;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::{
    body::Body,
    server::NamedService,
    service::Routes,
    transport::{Server, server::TcpIncoming},
};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::{BoxError, Service, ServiceBuilder};

use crate::{
    RateLimits, Tokens,
    layers::{
        Authenticate, Deadline, Shed, Throttle, answer_in_kind, is_about_an_account, is_write,
    },
};

const HEALTH_INTERVAL: Duration = Duration::from_secs(2);
/// How long calls in progress get to finish at a stop.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_STREAMS_PER_CONNECTION: u32 = 8_192;
/// `h2` charges 256 bytes for each unread small frame against half of this window, and takes a
/// connection that overdraws it for an attack. This lets every stream have its request waiting.
const CONNECTION_WINDOW: u32 = 512 * MAX_STREAMS_PER_CONNECTION;

/// The gRPC services of one server.
#[derive(Default)]
pub struct Services {
    routes: Routes,
    names: Vec<&'static str>,
}

impl Services {
    /// Adds a service. [`add_service!`](crate::add_service) also turns on gzip.
    pub fn add<S>(&mut self, service: S)
    where
        S: Service<http::Request<Body>, Response = http::Response<Body>, Error = Infallible>,
        S: NamedService + Clone + Send + Sync + 'static,
        S::Future: Send + 'static,
    {
        self.routes = std::mem::take(&mut self.routes).add_service(service);
        self.names.push(S::NAME);
    }
}

/// Adds a generated server to [`Services`], with gzip. tonic has no trait for that setting.
#[macro_export]
macro_rules! add_service {
    ($services:expr, $server:expr) => {{
        let gzip = ::tonic::codec::CompressionEncoding::Gzip;
        $services.add($server.accept_compressed(gzip).send_compressed(gzip));
    }};
}

/// Who may call, and how fast.
#[derive(Clone)]
pub struct Gatekeeping {
    /// Whose tokens are accepted.
    pub tokens: Arc<Tokens>,
    /// How fast each user may write.
    pub rate_limits: RateLimits,
}

/// Serves until `stopping` is cancelled and the calls in progress have finished.
pub async fn serve(
    listener: TcpListener,
    mut services: Services,
    Gatekeeping { tokens, rate_limits }: Gatekeeping,
    store: Store,
    stopping: CancellationToken,
) -> Result<(), BoxError> {
    let (reporter, health) = tonic_health::server::health_reporter();
    let names = [&[""][..], &services.names].concat();
    report(&reporter, &names, ServingStatus::Serving).await;
    services.add(health);
    add_reflection(&mut services)?;

    let stack = ServiceBuilder::new()
        .layer_fn(Deadline)
        .layer_fn(Shed::new)
        .layer_fn(|inner| Authenticate { tokens: tokens.clone(), inner })
        .layer_fn(|inner| Throttle::new(rate_limits.actions, is_write, inner))
        .layer_fn(|inner| Throttle::new(rate_limits.accounts, is_about_an_account, inner))
        .map_request(answer_in_kind)
        .service(services.routes.prepare());
    let follow_health = async {
        stopping.run_until_cancelled(follow(&store, &reporter, &names)).await;
        report(&reporter, &names, ServingStatus::NotServing).await;
    };
    let running = Server::builder()
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        .initial_connection_window_size(CONNECTION_WINDOW)
        // Under overload many calls are cancelled before they are read, and that is no attack either.
        .http2_max_pending_accept_reset_streams(Some(MAX_STREAMS_PER_CONNECTION as usize))
        .http2_keepalive_interval(Some(Duration::from_mins(1)))
        .serve_with_incoming_shutdown(
            stack,
            TcpIncoming::from(listener).with_nodelay(Some(true)),
            follow_health,
        );
    let overdue = async {
        stopping.cancelled().await;
        tokio::time::sleep(DRAIN_TIMEOUT).await;
    };
    tokio::select! {
        outcome = running => outcome?,
        () = overdue => tracing::warn!("stopped with calls still open"),
    }
    Ok(())
}

fn add_reflection(services: &mut Services) -> Result<(), BoxError> {
    let builder = || {
        let descriptors = [
            plaudit_api::DESCRIPTORS,
            tonic_health::pb::FILE_DESCRIPTOR_SET,
            tonic_types::pb::FILE_DESCRIPTOR_SET,
        ];
        let builder = descriptors.into_iter().fold(
            tonic_reflection::server::Builder::configure(),
            tonic_reflection::server::Builder::register_encoded_file_descriptor_set,
        );
        services.names.iter().fold(builder, |builder, name| builder.with_service_name(*name))
    };
    let (v1, v1alpha) = (builder().build_v1()?, builder().build_v1alpha()?);
    services.add(v1);
    services.add(v1alpha);
    Ok(())
}

/// A server is healthy while Redis serves every partition. It does not need Postgres for that.
async fn follow(store: &Store, reporter: &HealthReporter, names: &[&str]) {
    let mut was_serving = true;
    loop {
        tokio::time::sleep(HEALTH_INTERVAL).await;
        let serving = store.check().await.is_ok();
        if serving != std::mem::replace(&mut was_serving, serving) {
            let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
            report(reporter, names, status).await;
        }
    }
}

async fn report(reporter: &HealthReporter, names: &[&str], status: ServingStatus) {
    for name in names {
        reporter.set_service_status(name, status).await;
    }
}
