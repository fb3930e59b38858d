//! The `plaudit` program, as a person runs it.

use std::{net::TcpListener, path::Path, process::Stdio};

use nix::{sys::signal::killpg, unistd::Pid};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::prelude::*;

/// Checks that a command fails with one line that has `text`.
async fn fails_with(dir: &Path, variables: &[(String, String)], args: &str, text: &str) {
    let message = run(PLAUDIT, dir, variables, args).await.unwrap_err();
    assert!(message.contains(text) && message.lines().count() == 1, "`{args}` said: {message}");
}

/// Also returns its greeting.
pub async fn start_dev(dir: &Path, port: u16, options: &[&str]) -> (Child, String) {
    let mut command = Command::new(PLAUDIT);
    command
        .args(["dev", "--listen", &format!("127.0.0.1:{port}")])
        .args(options)
        .current_dir(dir)
        .env("PLAUDIT_LOG", "warn");
    let mut dev =
        command.stdout(Stdio::piped()).process_group(0).kill_on_drop(true).spawn().unwrap();
    let mut greeting = String::new();
    let mut output = BufReader::new(dev.stdout.as_mut().unwrap());
    while !greeting.contains("ListArticles") && output.read_line(&mut greeting).await.unwrap() > 0 {
    }
    assert!(
        greeting.starts_with(&format!("Plaudit is serving on 127.0.0.1:{port}.")),
        "{greeting}"
    );
    (dev, greeting)
}

pub async fn stop_dev(mut dev: Child, dir: &Path) {
    dev.kill().await.unwrap();
    eventually("the stores stop", async || stores_have_stopped(dir)).await;
}

/// Whether the Redis and the Postgres of a `plaudit dev` in `dir` have let go of their ports.
fn stores_have_stopped(dir: &Path) -> bool {
    let redis = std::fs::read_to_string(dir.join(".plaudit/redis-url")).unwrap();
    std::net::TcpStream::connect(redis.split('@').nth(1).unwrap()).is_err()
        && !dir.join(".plaudit/postgres/data/postmaster.pid").exists()
}

#[tokio::test]
async fn dev_keeps_its_data_and_leaves_nothing_running() {
    let (dir, port) = (tempfile::tempdir().unwrap(), reserve_port());
    let dir = dir.path();
    let (mut dev, _) = start_dev(dir, port, &[]).await;
    let token = run(PLAUDIT, dir, &[], "token --user ada").await.unwrap();
    let ada = || {
        Client::connect(port).with_header(&format!("Bearer {}", token.strip_suffix('\n').unwrap()))
    };
    let id = ada().post(article("A", &[])).await;
    assert!(
        run(PLAUDIT, dir, &[], "status")
            .await
            .unwrap()
            .starts_with("Writes waiting: 1\nWaiting since: ")
    );
    fails_with(dir, &[], "dev --listen 127.0.0.1:0", "another `plaudit dev` is using").await;

    // Ctrl-C signals the whole foreground group.
    killpg(Pid::from_raw(dev.id().unwrap().cast_signed()), Signal::SIGINT).unwrap();
    assert!(dev.wait().await.unwrap().success());
    assert!(stores_have_stopped(dir));
    fails_with(dir, &[], "status", "run `plaudit dev`").await;

    std::fs::remove_dir_all(dir.join(".plaudit/redis")).unwrap();
    let (dev, _) = start_dev(dir, port, &[]).await;
    assert_eq!(ada().call(vote(id, Vote::Down)).await.votes, -1, "Ctrl-C flushed");
    stop_dev(dev, dir).await;

    let (dev, greeting) = start_dev(dir, port, &["--demo"]).await;
    assert_eq!(run(PLAUDIT, dir, &[], "flush").await.unwrap(), "Writes flushed: 1\n");
    let next = ada().post(article("B", &[])).await;
    assert!(greeting.contains(&format!("\"article_id\": {next},")), "{greeting}");
    assert_eq!(ada().page(front_page()).await.len(), 2, "the demo is for a new installation only");
    stop_dev(dev, dir).await;
}

#[tokio::test]
async fn the_demo_leaves_a_restored_installation_alone() {
    let (site, dir, port) = (Site::start().await, tempfile::tempdir().unwrap(), reserve_port());
    site.admin().call(game("g")).await;
    site.stores.run(PLAUDIT, "export backup").await.unwrap();
    let (dev, _) = start_dev(dir.path(), port, &[]).await;
    let restore = format!("import backup {}", site.stores.dir().join("backup").display());
    run(PLAUDIT, dir.path(), &[], &restore).await.unwrap();
    stop_dev(dev, dir.path()).await;

    let (dev, _) = start_dev(dir.path(), port, &["--demo"]).await;
    assert_eq!(ids!(Client::connect(port).page(chart(GameOrder::Popular)).await), ["g"]);
    stop_dev(dev, dir.path()).await;
}

#[tokio::test]
async fn the_demo_fills_a_new_installation() {
    let (dir, port) = (tempfile::tempdir().unwrap(), reserve_port());
    let (dev, _) = start_dev(dir.path(), port, &["--demo"]).await;
    let site = Client::connect(port);
    assert_eq!(site.page(front_page()).await[0].votes, 205);
    let recommended = site.page(chart(GameOrder::Recommended)).await.remove(0);
    assert_eq!(recommended.rating.unwrap().average, Some(4.0));
    assert_eq!(site.page(comments(&recommended.id, CommentOrder::Hot)).await[0].reply_count, 2);
    stop_dev(dev, dir.path()).await;
}

#[tokio::test]
async fn the_worker_flushes_when_it_is_stopped_and_logs_json_if_asked() {
    let stores = Stores::start(Options::default()).await;
    let mut worker = stores.node_with(PLAUDIT, "writeback", &[("LOG_FORMAT", "json")]).await;
    let mut articles = stores.node(PLAUDIT, "articles").await;
    articles.client().user("ada").post(article("A", &[])).await;
    assert!(articles.stop().await);
    assert_eq!(stores.postgres.sql("SELECT title FROM articles").await, [""; 0]);

    assert!(worker.stop().await);
    assert_eq!(stores.postgres.sql("SELECT title FROM articles").await, ["A"]);
    let last: serde_json::Value =
        serde_json::from_str(worker.log().lines().last().unwrap()).unwrap();
    assert_eq!((&last["message"], &last["writes"]), (&"flushed before stopping".into(), &1.into()));
}

#[tokio::test]
async fn a_wrong_setting_is_named_in_one_line() {
    let stores = Stores::start(Options::single()).await;
    let (dir, variables) = (stores.dir(), &stores.variables());
    run(PLAUDIT, dir, variables, "status").await.unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = reserve_port();
    for (args, text) in [
        ("--jwt-secret short", "at least 32 bytes"),
        ("--redis-url http://:hunter2@127.0.0.1", "PLAUDIT_REDIS_URL must look like"),
        ("--database-url mysql://127.0.0.1", "PLAUDIT_DATABASE_URL must look like"),
        (
            &format!("--redis-url redis://127.0.0.1:{closed}"),
            &format!("can't connect to 127.0.0.1:{closed}"),
        ),
        (
            &format!("--database-url postgres://127.0.0.1:{closed}"),
            &format!("can't connect to 127.0.0.1:{closed}"),
        ),
        ("--tls-key key.pem", "TLS needs both"),
        ("--tls-cert missing.pem --tls-key missing.pem", "can't read missing.pem"),
        ("--tls-cert /dev/null --tls-key /dev/null", "the PLAUDIT_TLS files can't be used"),
        ("--otlp-endpoint collector", "PLAUDIT_OTLP_ENDPOINT must look like"),
        ("--game-partitions 2", "was created with 1"),
        (&format!("--listen {}", taken.local_addr().unwrap()), "can't listen on"),
    ] {
        fails_with(dir, variables, &format!("serve all {args}"), text).await;
    }
    fails_with(dir, &variables[1..], "serve all", "set PLAUDIT_REDIS_URL").await;
    fails_with(dir, &[], "token --user ada", "set PLAUDIT_JWT_SECRET").await;
    fails_with(
        dir,
        &[("PATH".into(), "/nowhere".into())],
        "dev --listen 127.0.0.1:0",
        "redis-server is not installed",
    )
    .await;

    stores.postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public").await;
    fails_with(dir, variables, "serve all", "another Plaudit database").await;
}

#[tokio::test]
async fn a_redis_that_could_lose_writes_is_refused_even_with_config_disabled() {
    for (setting, text, if_managed) in [
        ("maxmemory-policy volatile-lru", "maxmemory-policy noeviction", false),
        ("appendonly no", "appendonly yes", true),
    ] {
        let redis_settings = format!("{setting}\nrename-command CONFIG \"\"");
        let stores = Stores::start(Options { redis_settings, ..Options::single() }).await;
        fails_with(stores.dir(), &stores.variables(), "serve all", text).await;
        assert_eq!(stores.run(PLAUDIT, "status --redis-managed").await.is_ok(), if_managed);
    }
}
