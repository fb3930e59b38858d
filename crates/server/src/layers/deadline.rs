use std::{
    task::{Context, Poll},
    time::Duration,
};

use futures_util::future::{BoxFuture, Either};
use http::{Request, Response};
use plaudit_api::v1::ErrorReason;
use tonic::body::Body;
use tower::Service;

use crate::Error;

/// tonic ends a late call as `CANCELLED`, so this layer's timer must fire before tonic's does.
const HEAD_START: Duration = Duration::from_millis(2);

/// Ends a call that outlasts its `grpc-timeout` with `DEADLINE_EXCEEDED`.
#[derive(Clone)]
pub(crate) struct Deadline<S>(pub S);

impl<S> Service<Request<Body>> for Deadline<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, BoxFuture<'static, Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let header = request.headers().get("grpc-timeout");
        let Some(timeout) = header.and_then(|header| parse(header.to_str().ok()?)) else {
            return Either::Left(self.0.call(request));
        };
        let call = tokio::time::timeout(timeout.saturating_sub(HEAD_START), self.0.call(request));
        Either::Right(Box::pin(async {
            call.await.unwrap_or_else(|_| {
                let error = Error::new(ErrorReason::DeadlineExceeded, "the call's deadline passed");
                Ok(super::refuse(error))
            })
        }))
    }
}

fn parse(timeout: &str) -> Option<Duration> {
    let (count, unit) = timeout.split_at_checked(timeout.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
