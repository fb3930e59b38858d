use std::{
    fs,
    os::unix::fs::chown,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use nix::unistd::{Uid, User};
use tokio::process::Command;

use crate::{Process, process::find_program};

/// A running Postgres.
pub struct Postgres {
    /// The server.
    pub process: Process,
    /// Where it listens, with the password.
    pub url: String,
}

impl Postgres {
    /// Starts a Postgres with its data in `dir`, creating that on the first start.
    pub async fn start(dir: &Path, port: u16, password: &str) -> Result<Self> {
        let cluster = Cluster::open(dir)?;
        if !dir.join("data").exists() {
            cluster.create(password).await?;
        }
        let mut command = cluster.command("postgres", "data")?;
        command.args(["-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
        // With Postgres's own small defaults, a large flush keeps rereading its indexes.
        command.args(["-c", "shared_buffers=1GB", "-c", "max_wal_size=4GB"]);
        let mut process = Process::spawn("Postgres", &mut command, &dir.join("postgres.log"))?;

        // The lock file of an earlier run may still be there, so its first line is checked too.
        let pid = process.id().unwrap_or_default().to_string();
        let is_ready = async || {
            let lock = fs::read_to_string(dir.join("data/postmaster.pid")).unwrap_or_default();
            lock.lines().next() == Some(&pid) && lock.lines().any(|line| line.trim() == "ready")
        };
        process.await_ready(is_ready).await?;
        Ok(Self {
            process,
            url: format!("postgres://plaudit:{password}@127.0.0.1:{port}/postgres"),
        })
    }
}

struct Cluster<'a> {
    dir: &'a Path,
    programs: PathBuf,
    /// Postgres refuses to run as root, so root runs it as this user.
    stand_in: Option<User>,
}

impl<'a> Cluster<'a> {
    fn open(dir: &'a Path) -> Result<Self> {
        // Debian keeps these programs off the PATH, in a folder for each version.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let mut versions: Vec<_> = versions.map(|version| version.path().join("bin")).collect();
        versions.sort_by(|a, b| b.cmp(a));
        let initdb = find_program(&["initdb"], versions)
            .context("initdb is not installed; install the server of Postgres 15 or later")?;
        let mut programs = initdb.canonicalize()?;
        programs.pop();

        fs::create_dir_all(dir)?;
        let mut stand_in = None;
        if Uid::effective().is_root() {
            let user = User::from_name("postgres")?.or(User::from_name("nobody")?);
            let user = stand_in.insert(user.context("Postgres needs the user postgres or nobody")?);
            chown(dir, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(Self { dir, programs, stand_in })
    }

    /// The folder as the programs see it. A stand-in may be barred from the folders above it, such
    /// as `/root`, so it gets this one already open.
    fn path(&self, name: &str) -> Result<PathBuf> {
        let dir = if self.stand_in.is_some() {
            "/proc/self/fd/3".into()
        } else {
            self.dir.canonicalize()?
        };
        Ok(dir.join(name))
    }

    fn command(&self, program: &str, data: &str) -> Result<Command> {
        let mut command = Process::command(&self.programs.join(program));
        command.arg("-D").arg(self.path(data)?).current_dir("/").env("LC_ALL", "C");
        if let Some(user) = &self.stand_in {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw()).stdout(fs::File::open(self.dir)?);
        }
        Ok(command)
    }

    /// Builds the data folder under another name, so that an interrupted start leaves none.
    async fn create(&self, password: &str) -> Result<()> {
        let (draft, password_file) = (self.dir.join("draft"), self.dir.join("password"));
        fs::remove_dir_all(&draft).ok();
        fs::write(&password_file, password)?;
        if let Some(user) = &self.stand_in {
            chown(&password_file, Some(user.uid.as_raw()), None)?;
        }
        let mut command = self.command("initdb", "draft")?;
        command.args([
            "--username=plaudit",
            "--auth=password",
            "--encoding=UTF8",
            "--locale=C",
            "--pwfile",
        ]);
        command.arg(self.path("password")?);
        let log = self.dir.join("postgres.log");
        let created = Process::spawn("initdb", &mut command, &log)?.finish().await?;
        ensure!(created, "initdb failed; see {}", log.display());
        fs::remove_file(password_file)?;
        Ok(fs::rename(draft, self.dir.join("data"))?)
    }
}
