use std::{
    future::{Ready, ready},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::Either;
use http::{Request, Response};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::body::Body;
use tower::Service;

use crate::Error;

/// A call in progress takes about 10 kB, so this bounds the server's memory.
const MAX_CALLS: usize = 6_144;

/// Turns a call away as `UNAVAILABLE` when too many are in progress. A stream counts only until its
/// first message. Health checks always pass, since an overloaded server is not a dead one.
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

impl<S: Service<Request<Body>, Response = Response<Body>>> Service<Request<Body>> for Shed<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<Admitted<S::Future>, Ready<Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let place = self.room.clone().try_acquire_owned().ok();
        if place.is_none() && !super::is_built_in(&request) {
            return Either::Right(ready(Ok(super::refuse(Error::overloaded()))));
        }
        Either::Left(Admitted { call: self.inner.call(request), place })
    }
}

pin_project_lite::pin_project! {
    pub(crate) struct Admitted<F> {
        #[pin]
        call: F,
        place: Option<OwnedSemaphorePermit>,
    }
}

impl<F: Future> Future for Admitted<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.project().call.poll(context)
    }
}
