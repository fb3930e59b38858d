//! The `plaudit` program.

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let run = || plaudit::cli::runtime()?.block_on(plaudit::cli::Cli::parse().run());
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("plaudit: {error:#}");
            ExitCode::FAILURE
        }
    }
}
