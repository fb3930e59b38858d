//! The journal's way to Postgres. `write/commit.rs` describes its entries.

mod changes;
mod chunk;
mod columns;
mod flush;
mod ledger;
mod release;
mod status;

pub use flush::Flushed;
pub(crate) use ledger::Ledger;
pub use release::Retention;
pub use status::Status;
