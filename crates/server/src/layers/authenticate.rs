use std::{
    future::{Ready, ready},
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::Either;
use http::{Request, Response, header::AUTHORIZATION};
use tonic::{Status, body::Body};
use tower::Service;

use crate::Tokens;

/// Verifies a call's token, if it has one, and attaches its `Caller`. Health and reflection are
/// for everyone, so that a client with a bad token can still learn what is wrong with it.
#[derive(Clone)]
pub(crate) struct Authenticate<S> {
    pub tokens: Arc<Tokens>,
    pub inner: S,
}

impl<S: Service<Request<Body>, Response = Response<Body>>> Service<Request<Body>>
    for Authenticate<S>
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let header = request.headers().get(AUTHORIZATION);
        if let Some(header) = header.filter(|_| !super::is_built_in(&request)) {
            match self.tokens.verify(header.as_bytes()) {
                Ok(caller) => request.extensions_mut().insert(caller),
                Err(error) => return Either::Right(ready(Ok(Status::from(error).into_http()))),
            };
        }
        Either::Left(self.inner.call(request))
    }
}
