use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Instant,
};

use foldhash::HashMap;
use futures_util::future::{BoxFuture, Either};
use http::{HeaderMap, Request, Response};
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};
use tonic::{Code, body::Body};
use tower::{Layer, Service, layer::layer_fn};
use tracing::{Instrument, Span, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::Services;

/// gRPC's names for its codes, by number.
const CODES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// Counts, times and traces each call to a method of the API, a stream until its first message.
/// Nothing that a client sent goes into a label or a span, apart from its trace context.
#[derive(Clone)]
pub(crate) struct Observe<S> {
    /// By path.
    methods: Arc<HashMap<&'static str, Arc<Method>>>,
    inner: S,
}

struct Method {
    name: &'static str,
    calls: Family<Labels<2>, Counter>,
    succeeded: Counter,
    duration: Histogram,
}

impl<S> Observe<S> {
    pub fn layer(
        services: &Services,
        registry: &mut Registry,
    ) -> impl Layer<S, Service = Self> + use<S> {
        let calls = Family::<Labels<2>, Counter>::default();
        let durations = Family::<Labels<1>, _>::new_with_constructor(
            (|| Histogram::new(exponential_buckets(0.000_25, 2.0, 16))) as fn() -> _,
        );
        registry.register("calls", "Calls that have ended", calls.clone());
        registry.register_with_unit(
            "call_duration",
            "Their time",
            Unit::Seconds,
            durations.clone(),
        );

        let served = services.names();
        let paths = plaudit_api::paths()
            .filter(|path| path.split('/').nth(1).is_some_and(|service| served.contains(&service)));
        let method = |path: &'static str| {
            let name = &path[1..];
            let succeeded = calls.get_or_create_owned(&[("method", name), ("code", CODES[0])]);
            let duration = durations.get_or_create_owned(&[("method", name)]);
            (path, Arc::new(Method { name, calls: calls.clone(), succeeded, duration }))
        };
        let methods = Arc::new(paths.map(method).collect());
        layer_fn(move |inner| Self { methods: Arc::clone(&methods), inner })
    }
}

impl<S> Service<Request<Body>> for Observe<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, BoxFuture<'static, Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Some(method) = self.methods.get(request.uri().path()).cloned() else {
            return Either::Left(self.inner.call(request));
        };
        let span = span(method.name, request.headers());
        let mut call = Call { method, span, started: Instant::now(), code: Code::Cancelled };
        let response = self.inner.call(request).instrument(call.span.clone());
        Either::Right(Box::pin(async move {
            let response = response.await?;
            call.answer(response.headers());
            Ok(response)
        }))
    }
}

/// A call in progress. One that is dropped with no answer was cancelled.
struct Call {
    method: Arc<Method>,
    span: Span,
    started: Instant,
    code: Code,
}

impl Call {
    /// Only a refusal has its status among the headers.
    fn answer(&mut self, headers: &HeaderMap) {
        let status = headers.get("grpc-status");
        self.code = status.map_or(Code::Ok, |status| Code::from_bytes(status.as_bytes()));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let Self { method, span, started, code } = self;
        method.duration.observe(started.elapsed().as_secs_f64());
        span.record("rpc.grpc.status_code", *code as i32);
        if *code == Code::Ok {
            method.succeeded.inc();
            return;
        }
        let labels = [("method", method.name), ("code", CODES[*code as usize])];
        method.calls.get_or_create(&labels).inc();
        if matches!(code, Code::Internal | Code::Unavailable | Code::DeadlineExceeded) {
            span.record("otel.status_code", "error");
        }
    }
}

fn span(method: &str, headers: &HeaderMap) -> Span {
    let span = tracing::info_span!(
        "call",
        otel.name = method,
        otel.kind = "server",
        otel.status_code = Empty,
        rpc.system = "grpc",
        rpc.grpc.status_code = Empty,
    );
    if !span.is_disabled() {
        span.set_parent(TraceContextPropagator::new().extract(&Headers(headers))).ok();
    }
    span
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}
