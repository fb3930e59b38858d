//! Real Redis, Postgres and services for tests and benchmarks. Each [`Site`] has its own, on free
//! loopback ports, and leaves nothing running. Helpers panic where a test should fail.

mod certificates;
mod client;
mod node;
mod ports;
mod postgres;
mod proxy;
mod redis;
pub mod requests;
mod rpc;
mod site;
mod stores;
pub mod web;

use std::time::{Duration, Instant};

pub use certificates::Certificates;
pub use client::{Client, Refused};
pub use nix::sys::signal::Signal;
pub use node::{Node, run};
pub use ports::reserve_port;
pub use postgres::Database;
pub use proxy::{Proxy, Trap};
pub use redis::{Deployment, Topology};
pub use rpc::{ListRpc, Rpc};
pub use site::{Aging, Site, at_every_age};
pub use stores::{Options, Replica, SECRET, Stores};
pub use tonic_health::pb::health_check_response::ServingStatus;

/// Waits until `condition` holds, and panics with `what` if two minutes are not enough.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !condition().await {
        assert!(started.elapsed() < Duration::from_mins(2), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
