//! What every target shares at its edge: who is calling, which fields are valid, how errors, pages
//! and streams reach the client, and how a server starts and stops. It knows no feature.

mod auth;
mod error;
pub mod field;
mod health;
mod layers;
mod limits;
mod listing;
mod monitor;
mod serve;
mod services;
mod socket;
mod watch;

pub use auth::{Caller, Claims, Identified, Provider, Role, Tokens};
pub use error::Error;
pub use health::Health;
pub use limits::RateLimits;
pub use listing::{Listed, Listing, list};
pub use monitor::monitor;
pub use serve::{Edge, serve};
pub use services::Services;
pub use watch::{Updates, Watches};

/// What a handler returns.
pub type Reply<T> = Result<tonic::Response<T>, tonic::Status>;

/// Wraps a handler's answer.
pub fn reply<T>(message: T) -> Reply<T> {
    Ok(tonic::Response::new(message))
}
