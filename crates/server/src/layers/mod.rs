//! What happens to every call before its handler. `serve` stacks them.

mod authenticate;
mod compression;
mod deadline;
mod observe;
mod shed;
mod throttle;

pub(crate) use authenticate::Authenticate;
pub(crate) use compression::answer_in_kind;
pub(crate) use deadline::Deadline;
pub(crate) use observe::Observe;
pub(crate) use shed::Shed;
pub(crate) use throttle::{Throttle, is_about_an_account, is_write};

/// Whether it is a call to health or reflection.
fn is_built_in<B>(request: &http::Request<B>) -> bool {
    request.uri().path().starts_with("/grpc.")
}

/// Answers a call without its handler.
fn refuse(error: crate::Error) -> http::Response<tonic::body::Body> {
    tonic::Status::from(error).into_http()
}
