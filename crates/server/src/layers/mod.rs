//! What happens to every call before its handler. `serve` stacks them.

mod authenticate;
mod compression;
mod deadline;
mod shed;

pub(crate) use authenticate::Authenticate;
pub(crate) use compression::answer_in_kind;
pub(crate) use deadline::Deadline;
pub(crate) use shed::Shed;

/// Whether it is a call to health or reflection.
fn is_built_in<B>(request: &http::Request<B>) -> bool {
    request.uri().path().starts_with("/grpc.")
}
