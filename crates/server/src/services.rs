//! Sends each call to its service.

use std::{
    convert::Infallible,
    future::{Ready, ready},
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::Either;
use http::{Request, Response};
use tonic::{Status, body::Body, server::NamedService};
use tower::{
    Service, ServiceExt,
    util::{BoxCloneSyncService, Oneshot},
};

type Route = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// The services of one server, by the first part of their paths.
#[derive(Clone, Default)]
pub struct Services(Arc<Vec<(&'static str, Route)>>);

impl Services {
    /// Adds a service. [`add_service!`](crate::add_service) also turns on gzip.
    pub fn add<S>(&mut self, service: S)
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
        S: NamedService + Clone + Send + Sync + 'static,
        S::Future: Send + 'static,
    {
        self.route(S::NAME, service);
    }

    /// Adds any handler of the paths under `/name`.
    pub fn route<S>(&mut self, name: &'static str, handler: S)
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
        S: Clone + Send + Sync + 'static,
        S::Future: Send + 'static,
    {
        Arc::make_mut(&mut self.0).push((name, Route::new(handler)));
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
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

impl Service<Request<Body>> for Services {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Either<Oneshot<Route, Request<Body>>, Ready<Result<Response<Body>, Infallible>>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let wanted = request.uri().path().split('/').nth(1);
        if let Some((_, route)) = self.0.iter().find(|(name, _)| Some(*name) == wanted) {
            return Either::Left(route.clone().oneshot(request));
        }
        let unknown = Status::unimplemented("this target does not serve that service");
        Either::Right(ready(Ok(unknown.into_http())))
    }
}
