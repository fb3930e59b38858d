use std::{
    env, fs,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use tokio::process::{Child, ChildStdin, Command};

const START_TIMEOUT: Duration = Duration::from_mins(2);

/// Runs its arguments beside a watcher, which interrupts them once standard input closes. The
/// kernel closes that pipe however the owner ends. Standard output moves to descriptor 3, where it
/// can hand the program an open folder.
const TETHER: &str = r#"exec 4<&0 3<&1 </dev/null >&2
( (read -r _ <&4; kill -INT 0) 3<&- & )
exec "$@" 4<&-"#;

/// A child process that does not outlive this value.
pub struct Process {
    child: Child,
    tether: Option<ChildStdin>,
    name: String,
    log: PathBuf,
}

impl Process {
    /// A command for [`Process::spawn`].
    pub fn command(program: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        // In a group of its own, it is not stopped by Ctrl-C before its owner is done with it.
        command.args(["-c", TETHER, "sh"]).arg(program).stdout(Stdio::null()).process_group(0);
        command
    }

    /// Starts `command`, with its output appended to `log`.
    pub fn spawn(name: &str, command: &mut Command, log: &Path) -> Result<Self> {
        let output = fs::File::options().create(true).append(true).open(log);
        let output = output.with_context(|| format!("can't write {}", log.display()))?;
        let child = command.stdin(Stdio::piped()).stderr(output).spawn();
        let mut child = child.with_context(|| format!("can't start {name}"))?;
        Ok(Self { tether: child.stdin.take(), child, name: name.to_owned(), log: log.to_owned() })
    }

    /// Waits until `is_ready`, and fails with the end of the log if the process exits first.
    pub async fn await_ready(&mut self, is_ready: impl AsyncFn() -> bool) -> Result<()> {
        let started = Instant::now();
        while !is_ready().await {
            if self.child.try_wait()?.is_some() || started.elapsed() > START_TIMEOUT {
                let log = fs::read_to_string(&self.log).unwrap_or_default();
                let end: Vec<_> = log.lines().rev().take(4).collect();
                let end: Vec<_> = end.into_iter().rev().collect();
                bail!(
                    "{} did not start; {} ends:\n{}",
                    self.name,
                    self.log.display(),
                    end.join("\n")
                );
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    /// Its process ID, until it has been waited for.
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Waits for it to end by itself, and returns whether it succeeded.
    pub async fn finish(&mut self) -> Result<bool> {
        Ok(self.child.wait().await?.success())
    }

    /// Asks it to stop, and returns whether it exited with success.
    pub async fn stop(&mut self) -> Result<bool> {
        self.tether = None;
        self.finish().await
    }
}

/// A loopback port that nothing is listening on.
pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// The first of `names` on the `PATH`, or else in `other_folders`.
pub(crate) fn find_program(names: &[&str], other_folders: Vec<PathBuf>) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(other_folders);
    folders
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)))
        .find(|it| it.is_file())
}
