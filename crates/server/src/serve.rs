//! Runs a gRPC server: the layers, reflection, health, and an orderly stop.

use std::{sync::Arc, time::Duration};

use futures_util::TryStreamExt;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::{Server, ServerTlsConfig, server::TcpIncoming};
use tower::{BoxError, ServiceBuilder};

use crate::{
    Health, RateLimits, Services, Tokens,
    layers::{
        Authenticate, Deadline, Observe, Shed, Throttle, answer_in_kind, is_about_an_account,
        is_write,
    },
    socket::Socket,
};

/// How long calls in progress get to finish at a stop.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_STREAMS_PER_CONNECTION: u32 = 8_192;
/// `h2` charges 256 bytes for each unread small frame against half of this window, and takes a
/// connection that overdraws it for an attack. This lets every stream have its request waiting.
const CONNECTION_WINDOW: u32 = 512 * MAX_STREAMS_PER_CONNECTION;

/// How a server meets its clients.
#[derive(Clone)]
pub struct Edge {
    /// Whose tokens are accepted.
    pub tokens: Arc<Tokens>,
    /// How fast each user may write.
    pub rate_limits: RateLimits,
    /// `None` for plaintext.
    pub tls: Option<ServerTlsConfig>,
    /// When a client is asked to connect anew. Its calls in progress go on.
    pub max_connection_age: Duration,
    /// Whether reflection lists the services of every target, as a proxy in front of them has.
    pub reflect_all: bool,
}

impl Edge {
    /// Plaintext, with no limits.
    pub fn new(tokens: Tokens) -> Self {
        Self {
            tokens: Arc::new(tokens),
            rate_limits: RateLimits::default(),
            tls: None,
            max_connection_age: Duration::from_hours(24),
            reflect_all: false,
        }
    }
}

/// Adds the calls' metrics to `registry`, and returns the server. That runs until `closing` is
/// cancelled and the calls in progress have finished.
pub fn serve<'a>(
    listener: TcpListener,
    mut services: Services,
    edge: Edge,
    health: &'a Health,
    registry: &mut Registry,
    closing: &'a CancellationToken,
) -> Result<impl Future<Output = Result<(), BoxError>> + use<'a>, BoxError> {
    let observe = Observe::layer(&services, registry);
    services.add(health.service());
    add_reflection(&mut services, edge.reflect_all)?;
    let stack = ServiceBuilder::new()
        .layer(observe)
        .layer_fn(Deadline)
        .layer_fn(Shed::new)
        .layer_fn(|inner| Authenticate { tokens: edge.tokens.clone(), inner })
        .layer_fn(|inner| Throttle::new(edge.rate_limits.actions, is_write, inner))
        .layer_fn(|inner| Throttle::new(edge.rate_limits.accounts, is_about_an_account, inner))
        .map_request(answer_in_kind)
        .service(services);

    let mut server = Server::builder()
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        .initial_connection_window_size(CONNECTION_WINDOW)
        // Under overload many calls are cancelled before they are read, and that is no attack either.
        .http2_max_pending_accept_reset_streams(Some(MAX_STREAMS_PER_CONNECTION as usize))
        .http2_keepalive_interval(Some(Duration::from_mins(1)))
        // With a grace period as well, tonic would drop the connection with no GOAWAY.
        .max_connection_age(edge.max_connection_age);
    if let Some(tls) = edge.tls {
        server = server.tls_config(tls)?;
    }
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true)).map_ok(Socket::new);
    let running = server.serve_with_incoming_shutdown(stack, incoming, closing.cancelled());
    let overdue = async {
        closing.cancelled().await;
        health.close().await;
        tokio::time::sleep(DRAIN_TIMEOUT).await;
    };
    Ok(async {
        tokio::select! {
            outcome = running => outcome?,
            () = overdue => tracing::warn!("stopped with calls still open"),
        }
        Ok(())
    })
}

fn add_reflection(services: &mut Services, all: bool) -> Result<(), BoxError> {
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
        // With no name given, it lists every service that it has a descriptor for.
        let listed = if all { Vec::new() } else { services.names() };
        listed.into_iter().fold(builder, tonic_reflection::server::Builder::with_service_name)
    };
    let (v1, v1alpha) = (builder().build_v1()?, builder().build_v1alpha()?);
    services.add(v1);
    services.add(v1alpha);
    Ok(())
}
