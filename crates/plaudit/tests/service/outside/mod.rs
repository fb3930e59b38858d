//! Plaudit with other people's programs. `scripts/test-outside` installs those and runs these.

mod clients;
mod kubernetes;
mod manual;
mod prometheus;

use std::path::{Path, PathBuf};

use plaudit_local::Process;
use tokio::process::Command;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Runs a shell script in `dir`. Returns its output, or all that it printed if it fails.
async fn try_shell(dir: &Path, script: &str) -> Result<String, String> {
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail", "-c", script]).current_dir(dir).env("REPO", repository());
    let output = bash.kill_on_drop(true).output().await.unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(out) } else { Err(out + &errors) }
}

async fn shell(dir: &Path, script: &str) -> String {
    try_shell(dir, script).await.unwrap_or_else(|output| panic!("{script}\n{output}"))
}

/// Starts a server in `dir`. White space parts its command line.
fn start(dir: &Path, command_line: &str) -> Process {
    let mut words = command_line.split_whitespace();
    let program = words.next().unwrap();
    let mut command = Process::command(program.as_ref());
    command.args(words).current_dir(dir);
    Process::spawn(program, &mut command, &dir.join(format!("{program}.log"))).unwrap()
}
