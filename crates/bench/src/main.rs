//! Plaudit's benchmarks. Each starts Redis, Postgres and a `plaudit serve all` process on loopback,
//! drives the real gRPC API, checks its replies, and prints a Markdown table.

mod baselines;
mod calls;
mod chart;
mod data;
mod erase;
mod flush;
mod lists;
mod load;
mod others;
mod overload;
mod traffic;
mod watchers;
mod wire;

use std::time::Duration;

use clap::Parser;
use plaudit_testkit::{Node, Options, Stores};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Command {
    /// The hot calls, beside plain Redis, plain Postgres and a handler that does nothing
    Calls(calls::Options),
    /// The speed of a flush, its effect on readers, and Redis's memory for each write
    Flush,
    /// The time of every other call, warm and cold, on small and large data
    Others,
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

fn main() -> anyhow::Result<()> {
    // The servers under test are this same program, so they are always built with it.
    if let [_, command, target] = &std::env::args().collect::<Vec<_>>()[..]
        && command == "serve"
    {
        if !baselines::NAMES.contains(&&**target) {
            return plaudit::cli::Cli::parse().run();
        }
        let threads = std::env::var("PLAUDIT_THREADS")?.parse()?;
        return plaudit::cli::runtime(Some(threads))?.block_on(baselines::serve(target));
    }
    measure();
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn measure() {
    match Command::parse() {
        Command::Calls(options) => calls::run(options).await,
        Command::Flush => flush::run().await,
        Command::Others => others::run().await,
        Command::Lists { game_partitions } => lists::run(game_partitions).await,
        Command::Watchers => watchers::run().await,
        Command::Erase => erase::run().await,
        Command::Overload => overload::run().await,
    }
}

async fn start(options: Options) -> (Node, Stores) {
    let stores = Stores::start(Options { proxied: false, ..options }).await;
    (stores.node(std::env::current_exe().unwrap(), "all").await, stores)
}

/// Prints a row for each name, with each of its times on small data and on large.
fn print_pairs<const N: usize>(
    small: Vec<(&str, [Duration; N])>,
    large: Vec<(&str, [Duration; N])>,
) {
    let millis = |time: Duration| time.as_secs_f64() * 1e3;
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        let pairs = small.into_iter().zip(large);
        let cells =
            pairs.map(|(small, large)| format!("{:.2} / {:.2}", millis(small), millis(large)));
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}
