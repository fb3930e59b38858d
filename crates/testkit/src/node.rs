use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use nix::{
    sys::{
        signal::{Signal, kill},
        wait::waitpid,
    },
    unistd::Pid,
};
use plaudit_local::Process;
use tokio::net::TcpStream;

use crate::{Client, reserve_port};

/// `plaudit serve` in a process of its own.
pub struct Node {
    program: PathBuf,
    target: String,
    variables: Vec<(String, String)>,
    log: PathBuf,
    port: u16,
    process: Option<Process>,
}

impl Node {
    /// Starts `program serve target` and waits until it listens. Its log goes into `dir`.
    pub async fn start(
        program: &Path,
        target: &str,
        variables: Vec<(String, String)>,
        dir: &Path,
    ) -> Self {
        let port = reserve_port();
        let log = dir.join(format!("{target}-{port}.log"));
        let mut node = Self {
            program: program.into(),
            target: target.into(),
            variables,
            log,
            port,
            process: None,
        };
        node.restart().await;
        node
    }

    /// Kills it if it is running, and starts it again on the same port.
    pub async fn restart(&mut self) {
        self.kill();
        let port = self.port;
        let mut command = Process::command(&self.program);
        command.args(["serve", &self.target]).envs(self.variables.iter().cloned());
        command.env("PLAUDIT_LISTEN", format!("127.0.0.1:{port}"));
        let process =
            self.process.insert(Process::spawn(&self.target, &mut command, &self.log).unwrap());
        process
            .await_ready(async || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_ok())
            .await
            .unwrap();
    }

    /// Sends SIGTERM, and returns whether it exited with success.
    pub async fn stop(&mut self) -> bool {
        self.signal(Signal::SIGTERM);
        self.finish().await
    }

    /// Waits for it to exit, and returns whether that was with success.
    pub async fn finish(&mut self) -> bool {
        self.process.take().expect("it is running").finish().await.unwrap()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        end(self.process.take(), Signal::SIGKILL);
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        kill(pid(self.process.as_ref().expect("it is running")), signal).unwrap();
    }

    /// An anonymous client on a new connection.
    pub fn client(&self) -> Client {
        Client::connect(self.port)
    }

    /// What it has logged.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// A figure in kB from its `/proc` status, such as `VmRSS`.
    pub fn memory_kb(&self, field: &str) -> u64 {
        let pid = pid(self.process.as_ref().expect("it is running"));
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
    }
}

pub(crate) fn pid(process: &Process) -> Pid {
    Pid::from_raw(process.id().expect("it is running").cast_signed())
}

/// Ends a process with `signal` and waits until it is gone.
pub(crate) fn end(process: Option<Process>, signal: Signal) {
    if let Some(process) = process.filter(|process| process.id().is_some()) {
        kill(pid(&process), signal).ok();
        kill(pid(&process), Signal::SIGCONT).ok();
        waitpid(pid(&process), None).ok();
    }
}

/// Runs `program` to its end in `dir`, with no log. Returns its standard output if it succeeds, and
/// that followed by its standard error if it fails.
pub async fn run(
    program: &str,
    dir: &Path,
    variables: &[(String, String)],
    args: &str,
) -> Result<String, String> {
    let mut command = tokio::process::Command::new(program);
    command
        .args(args.split(' '))
        .current_dir(dir)
        .envs(variables.iter().cloned())
        .env("PLAUDIT_LOG", "off");
    let output = tokio::time::timeout(
        std::time::Duration::from_mins(5),
        command.kill_on_drop(true).output(),
    );
    let output = output.await.expect("it exits").unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(out + &errors) }
}
