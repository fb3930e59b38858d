//! Wires Plaudit's services to its stores, and gives them a command line. This is the only crate
//! that knows every feature.

pub mod cli;
mod target;

pub use target::{Listeners, Settings, Target, connect, serve};
