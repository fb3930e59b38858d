//! Finding, checking and talking to the Redis primary that holds a partition.
//!
//! A partition is one hash slot, so it needs no cluster client: it has a connection to one node,
//! and finds the node again when that fails. That keeps two things in our hands that a client's
//! own retries would hide: whether a script may have run, and whether the server is still the same.

mod info;
mod link;
mod session;
mod topology;

pub(crate) use link::Link;
pub(crate) use topology::Topology;
