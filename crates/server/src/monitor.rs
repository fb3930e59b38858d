//! A second port, with no TLS, for Prometheus and for probes.

use std::{convert::Infallible, sync::Arc};

use http::{Response, header::CONTENT_TYPE};
use prometheus_client::{encoding::text, registry::Registry};
use tokio::net::TcpListener;
use tonic::{
    body::Body,
    transport::{Server, server::TcpIncoming},
};
use tower::BoxError;

use crate::{Health, Services};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves `/metrics` and the health service until it is dropped.
pub async fn monitor(
    listener: TcpListener,
    registry: Registry,
    health: &Health,
) -> Result<(), BoxError> {
    let registry = Arc::new(registry);
    let metrics = tower::service_fn(move |_| {
        let mut page = String::new();
        text::encode(&mut page, &registry).ok();
        let mut response = Response::new(Body::new(page));
        response.headers_mut().insert(CONTENT_TYPE, http::HeaderValue::from_static(OPEN_METRICS));
        std::future::ready(Ok::<_, Infallible>(response))
    });
    let mut services = Services::default();
    services.add(health.service());
    services.route("metrics", metrics);
    let server = Server::builder().accept_http1(true);
    Ok(server.serve_with_incoming(services, TcpIncoming::from(listener)).await?)
}
