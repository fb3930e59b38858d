//! The `plaudit` program.

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    plaudit::cli::Cli::parse().run().await.unwrap_or_else(|error| {
        eprintln!("plaudit: {error:#}");
        ExitCode::FAILURE
    })
}
