//! A private Redis and Postgres on loopback, run as child processes, for `plaudit dev` and for
//! tests. Each needs a password, keeps its data in a folder of the caller's, and stops when its
//! owner does, even if that owner is killed.

mod postgres;
mod process;
mod redis;

pub use postgres::Postgres;
pub use process::{Process, free_port};
pub use redis::Redis;
