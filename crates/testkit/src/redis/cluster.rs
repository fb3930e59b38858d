use std::path::Path;

use super::{Deployment, Server};
use crate::{eventually, reserve_port};

const SLOTS: [[&str; 2]; 3] = [["0", "5460"], ["5461", "10922"], ["10923", "16383"]];

/// The first three servers are primaries, and any others their replicas.
pub(super) async fn start(dir: &Path, settings: &str, count: usize) -> Vec<Server> {
    let (mut servers, mut addresses) = (Vec::new(), Vec::new());
    // Only a cluster that is meant to fail over has to be quick to give up on a node.
    let timeout = if count > SLOTS.len() { 3_000 } else { 15_000 };
    for index in 0..count {
        let bus = reserve_port();
        let settings = format!(
            "cluster-enabled yes\ncluster-port {bus}\ncluster-node-timeout {timeout}\n\
             cluster-replica-validity-factor 0\ncluster-allow-replica-migration no\n{settings}"
        );
        let mut server = Server::new(dir, &settings);
        if server.public_port != server.port {
            server.settings += "tls-cluster yes\n";
        }
        server.start("").await;
        server.run::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", &(index + 1).to_string()]).await;
        if let Some([first, last]) = SLOTS.get(index) {
            server.run::<()>(&["CLUSTER", "ADDSLOTSRANGE", first, last]).await;
        }
        for (port, bus) in &addresses {
            server
                .run::<()>(&["CLUSTER", "MEET", "127.0.0.1", &format!("{port}"), &format!("{bus}")])
                .await;
        }
        addresses.push((server.public_port, bus));
        servers.push(server);
    }
    for (replica, primary) in servers.iter().skip(SLOTS.len()).zip(&servers) {
        let id = id(primary).await;
        let follow = async || replica.try_run::<()>(&["CLUSTER", "REPLICATE", &id]).await.is_ok();
        eventually("a replica knows its primary", follow).await;
    }
    servers
}

async fn id(server: &Server) -> String {
    server.run(&["CLUSTER", "MYID"]).await
}

pub(super) async fn await_healthy(deployment: &Deployment) {
    let replicas = deployment.servers.len() - SLOTS.len();
    eventually("the cluster agrees on its nodes", async || {
        for server in &deployment.servers {
            // A replica answers neither while it loads its primary's data.
            let ask = async |about| {
                server.try_run::<String>(&["CLUSTER", about]).await.unwrap_or_default()
            };
            let nodes = ask("NODES").await;
            if !ask("INFO").await.contains("cluster_state:ok")
                || nodes.contains("fail")
                || nodes.matches("slave").count() != replicas
                || server.reports("master_link_status:down").await
            {
                return false;
            }
        }
        true
    })
    .await;
}

impl Deployment {
    /// The primary that holds `key`.
    pub async fn holder_of(&self, key: &str) -> usize {
        for primary in self.primaries().await {
            if self.servers[primary].try_run::<i64>(&["EXISTS", key]).await.is_ok() {
                return primary;
            }
        }
        panic!("no primary holds {key}");
    }

    /// Moves the slot of `key` to the next primary, as `redis-cli --cluster reshard` does.
    pub async fn reshard(&self, key: &str) {
        let (primaries, from) = (self.primaries().await, self.holder_of(key).await);
        let to = *primaries.iter().find(|&&other| other > from).unwrap_or(&primaries[0]);
        let (source, target) = (&self.servers[from], &self.servers[to]);
        let slot = &source.run::<u16>(&["CLUSTER", "KEYSLOT", key]).await.to_string();
        let (source_id, target_id, port) =
            (id(source).await, id(target).await, target.public_port.to_string());

        target.run::<()>(&["CLUSTER", "SETSLOT", slot, "IMPORTING", &source_id]).await;
        source.run::<()>(&["CLUSTER", "SETSLOT", slot, "MIGRATING", &target_id]).await;
        loop {
            let keys: Vec<String> = source.run(&["CLUSTER", "GETKEYSINSLOT", slot, "100"]).await;
            if keys.is_empty() {
                break;
            }
            let mut migrate = vec![
                "MIGRATE",
                "127.0.0.1",
                &port,
                "",
                "0",
                "20000",
                "AUTH",
                super::PASSWORD,
                "KEYS",
            ];
            migrate.extend(keys.iter().map(String::as_str));
            source.run::<()>(&migrate).await;
        }
        for server in [to, from].into_iter().chain(primaries) {
            self.run::<()>(server, &["CLUSTER", "SETSLOT", slot, "NODE", &target_id]).await;
        }
    }
}
