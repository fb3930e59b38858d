use std::{collections::HashMap, path::Path};

use plaudit_local::Redis;

use super::{Deployment, PASSWORD, Server};
use crate::eventually;

pub(super) const NAME: &str = "plaudit";

/// Returns the servers and the sentinels.
pub(super) async fn start(dir: &Path, settings: &str) -> (Vec<Server>, Vec<Server>) {
    let mut servers: Vec<_> = (0..3).map(|_| Server::new(dir, settings)).collect();
    let primary = servers[0].public_port;
    for server in &mut servers {
        let role = if server.public_port == primary { String::new() } else { replica_of(primary) };
        server.start(&role).await;
    }
    eventually("the replicas follow", async || servers[0].reports("connected_slaves:2").await)
        .await;

    let settings = format!(
        "sentinel monitor {NAME} 127.0.0.1 {primary} 2\nsentinel auth-pass {NAME} {PASSWORD}\n\
         sentinel down-after-milliseconds {NAME} 3000\nsentinel failover-timeout {NAME} 5000\n"
    );
    let mut sentinels: Vec<_> = (0..3).map(|_| Server::new(dir, "")).collect();
    for sentinel in &mut sentinels {
        let settings = format!("{}{settings}", sentinel.settings);
        let started =
            Redis::start_sentinel(&sentinel.dir, sentinel.port, PASSWORD, &settings).await;
        sentinel.process = Some(started.unwrap().process);
    }
    (servers, sentinels)
}

fn replica_of(port: u16) -> String {
    format!("replicaof 127.0.0.1 {port}")
}

async fn primary_port(sentinel: &Server) -> u16 {
    sentinel.run::<(String, u16)>(&["SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME]).await.1
}

/// The setting that starts a server in the role that the sentinels have for it, if there are any.
pub(super) async fn role_of(deployment: &Deployment, server: usize) -> String {
    let Some(sentinel) = deployment.sentinels.first() else { return String::new() };
    let primary = primary_port(sentinel).await;
    if primary == deployment.port(server) { String::new() } else { replica_of(primary) }
}

pub(super) async fn await_healthy(deployment: &Deployment) {
    eventually("the sentinels see one primary and two replicas", async || {
        let [primary] = deployment.primaries().await[..] else { return false };
        for sentinel in &deployment.sentinels {
            let replicas: Vec<HashMap<String, String>> =
                sentinel.run(&["SENTINEL", "REPLICAS", NAME]).await;
            let following = replicas
                .iter()
                .filter(|it| it["flags"] == "slave" && it["master-link-status"] == "ok");
            if following.count() != 2
                || primary_port(sentinel).await != deployment.port(primary)
                || !sentinel.reports("sentinels=3").await
            {
                return false;
            }
        }
        true
    })
    .await;
}
