use std::{
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::{BoxFuture, Either};
use http::{Request, Response, header::AUTHORIZATION};
use tonic::body::Body;
use tower::{Service, ServiceExt};

use crate::{Tokens, auth::Unverified};

/// Verifies a call's token, if it has one, and attaches its `Caller`. Health and reflection are
/// for everyone, so that a client with a bad token can still learn what is wrong with it.
#[derive(Clone)]
pub(crate) struct Authenticate<S> {
    pub tokens: Arc<Tokens>,
    pub inner: S,
}

impl<S> Service<Request<Body>> for Authenticate<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send> + Clone + Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, BoxFuture<'static, Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let Some(header) =
            request.headers().get(AUTHORIZATION).filter(|_| !super::is_built_in(&request))
        else {
            return Either::Left(self.inner.call(request));
        };
        match self.tokens.verify(header.as_bytes()) {
            Ok(caller) => {
                request.extensions_mut().insert(caller);
                Either::Left(self.inner.call(request))
            }
            Err(Unverified::Refused(error)) => {
                Either::Right(Box::pin(async { Ok(super::refuse(error)) }))
            }
            Err(Unverified::UnknownKey) => {
                let (Self { tokens, inner }, header) = (self.clone(), header.clone());
                Either::Right(Box::pin(async move {
                    match tokens.verify_afresh(header.as_bytes()).await {
                        Ok(caller) => request.extensions_mut().insert(caller),
                        Err(error) => return Ok(super::refuse(error)),
                    };
                    inner.oneshot(request).await
                }))
            }
        }
    }
}
