//! What happens to every call before its handler. `serve` stacks them.

mod authenticate;
mod compression;
mod deadline;

pub(crate) use authenticate::Authenticate;
pub(crate) use compression::answer_in_kind;
pub(crate) use deadline::Deadline;
