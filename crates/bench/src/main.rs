//! Plaudit's benchmarks. Each starts Redis, Postgres and a `plaudit serve all` process on loopback,
//! drives the real gRPC API, checks its replies, and prints a Markdown table.

mod calls;
mod erase;
mod lists;
mod load;
mod overload;
mod watchers;

use std::time::Duration;

use clap::Parser;
use plaudit_testkit::{Node, Options, Stores};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Command {
    /// Calls a second and latency of the hot calls, and the speed of a flush
    Calls {
        /// How long each row is measured
        #[arg(long, default_value_t = 4)]
        seconds: u64,
        /// Only the rows whose name contains this
        #[arg(long, default_value = "")]
        only: String,
    },
    /// The time of a page of each list, with 100 entries and with 1,000,000
    Lists {
        #[arg(long, default_value_t = 1)]
        game_partitions: u8,
    },
    /// Memory and recovery under ten times the load that can be served
    Overload,
    /// The delay and the cost of 10 watchers of one game, and of 5,000
    Watchers,
    /// Other calls while a user with 100,000 votes and comments is erased
    Erase,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // The services under test are this same program, so they are always built with it.
    if std::env::args().nth(1).is_some_and(|command| command == "serve") {
        return plaudit::cli::Cli::parse().run().await;
    }
    match Command::parse() {
        Command::Calls { seconds, only } => calls::run(Duration::from_secs(seconds), &only).await,
        Command::Lists { game_partitions } => lists::run(game_partitions).await,
        Command::Watchers => watchers::run().await,
        Command::Erase => erase::run().await,
        Command::Overload => overload::run().await,
    }
    Ok(())
}

async fn start(options: Options) -> (Node, Stores) {
    let stores = Stores::start(Options { proxied: false, ..options }).await;
    (stores.node(std::env::current_exe().unwrap(), "all").await, stores)
}
