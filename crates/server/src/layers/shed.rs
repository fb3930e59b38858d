use std::{
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::{BoxFuture, Either};
use http::{Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use tokio::sync::Semaphore;
use tonic::body::Body;
use tower::{Service, ServiceExt};

use super::{is_built_in, refuse};
use crate::Error;

/// A call in progress takes about 10 kB, so this bounds the server's memory.
const MAX_CALLS: usize = 6_144;
/// Several times the largest request that is valid.
const MAX_REQUEST_BYTES: usize = 4 << 20;

/// Turns a call away as `UNAVAILABLE` when too many are in progress.
///
/// A call counts from when its request has arrived whole, so a client that sends none takes nobody's
/// place, and a stream counts until its first message. Health checks always pass, since an
/// overloaded server is not a dead one.
#[derive(Clone)]
pub(crate) struct Shed<S> {
    room: Arc<Semaphore>,
    inner: S,
}

impl<S> Shed<S> {
    pub fn new(inner: S) -> Self {
        Self { room: Arc::new(Semaphore::new(MAX_CALLS)), inner }
    }
}

impl<S> Service<Request<Body>> for Shed<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send> + Clone + Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, BoxFuture<'static, Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if is_built_in(&request) {
            return Either::Left(self.inner.call(request));
        }
        let (Self { room, inner }, (head, body)) = (self.clone(), request.into_parts());
        Either::Right(Box::pin(async move {
            let Ok(body) = Limited::new(body, MAX_REQUEST_BYTES).collect().await else {
                return Ok(refuse(Error::invalid(
                    "request",
                    "must be sent whole, in at most 4 MiB",
                )));
            };
            let Ok(_place) = room.try_acquire() else { return Ok(refuse(Error::overloaded())) };
            inner.oneshot(Request::from_parts(head, Body::new(Full::new(body.to_bytes())))).await
        }))
    }
}
