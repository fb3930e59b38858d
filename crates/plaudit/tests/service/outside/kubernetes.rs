//! The manifests, on a real API server. It has no nodes, so the test does the kubelet's part.

use std::path::Path;

use plaudit_local::Process;
use serde_json::Value;

use super::{shell, start, try_shell};
use crate::prelude::*;

const APPLY: &str = "apply --validate=strict --warnings-as-errors";

struct Cluster<'a> {
    dir: &'a Path,
    port: u16,
    _servers: [Process; 2],
}

impl<'a> Cluster<'a> {
    async fn start(dir: &'a Path) -> Self {
        let [port, etcd, peers] = [(); 3].map(|()| reserve_port());
        let [etcd, peers] = [etcd, peers].map(|port| format!("http://127.0.0.1:{port}"));
        Certificates::create(dir);
        std::fs::write(dir.join("tokens"), "token,admin,admin,system:masters").unwrap();
        let servers = [
            format!(
                "etcd --listen-client-urls {etcd} --advertise-client-urls {etcd} --listen-peer-urls {peers}"
            ),
            format!(
                "kube-apiserver --etcd-servers {etcd} --bind-address 127.0.0.1 --secure-port {port} \
                 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
                 --service-cluster-ip-range 10.0.0.0/24 --token-auth-file tokens \
                 --tls-cert-file cert.pem --tls-private-key-file key.pem --service-account-issuer test \
                 --service-account-key-file cert.pem --service-account-signing-key-file key.pem"
            ),
        ];
        let cluster = Self { dir, port, _servers: servers.map(|server| start(dir, &server)) };
        let is_ready = async || cluster.kubectl("get --raw /readyz").await.is_ok();
        eventually("the API server is ready", is_ready).await;
        let route = "$REPO/crates/plaudit/tests/service/outside/grpc_route.yaml";
        cluster.kubectl(&format!("create --filename {route}")).await.unwrap();
        let has_routes = async || cluster.kubectl("get grpcroutes").await.is_ok();
        eventually("it knows routes", has_routes).await;
        cluster
    }

    async fn kubectl(&self, args: &str) -> Result<String, String> {
        let server =
            format!("--server https://127.0.0.1:{} --certificate-authority ca.pem", self.port);
        let own = "--kubeconfig /dev/null --cache-dir cache --token token --namespace plaudit";
        try_shell(self.dir, &format!("kubectl {server} {own} {args}")).await
    }

    async fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {what} --output json")).await.unwrap())
            .unwrap()
    }

    async fn variables(&self, container: &Value) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        for source in list(&container["envFrom"]) {
            let map =
                self.get(&format!("configmap {}", text(&source["configMapRef"]["name"]))).await;
            let values = map["data"].as_object().unwrap().iter();
            variables.extend(values.map(|(name, value)| (name.clone(), text(value).to_owned())));
        }
        for variable in list(&container["env"]) {
            let source = &variable["valueFrom"]["secretKeyRef"];
            let (secret, key) = (text(&source["name"]), text(&source["key"]));
            let read =
                format!("get secret {secret} --template '{{{{.data.{key} | base64decode}}}}'");
            variables
                .push((text(&variable["name"]).to_owned(), self.kubectl(&read).await.unwrap()));
        }
        variables
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn client(port: &Value) -> Client {
    Client::connect(port.as_u64().unwrap().try_into().unwrap())
}

/// Starts a pod's one container, waits for its probes, and returns the services that it has.
async fn run_pod(cluster: &Cluster<'_>, container: &Value) -> Vec<String> {
    let mut command = Process::command(PLAUDIT.as_ref());
    command.args(list(&container["args"]).iter().map(text));
    command.env_clear().envs(cluster.variables(container).await);
    let mut pod = Process::spawn("the pod", &mut command, &cluster.dir.join("pod.log")).unwrap();
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"] {
        let probe = &container[probe]["grpc"];
        let (client, service) = (client(&probe["port"]), probe["service"].as_str().unwrap_or(""));
        let passes = async || client.health(service).await == Some(ServingStatus::Serving);
        pod.await_ready(passes).await.unwrap();
    }
    let (grpc, mut services) = (client(&container["ports"][0]["containerPort"]), Vec::new());
    for path in plaudit_api::paths() {
        let service = path.split('/').nth(1).unwrap();
        services.extend(grpc.health(service).await.map(|_| service.to_owned()));
    }
    assert!(pod.stop().await.unwrap());
    services.dedup();
    services
}

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn an_api_server_accepts_each_overlay_and_each_target_passes_its_probes() {
    let (stores, dir) = (Stores::start(Options::default()).await, tempfile::tempdir().unwrap());
    let (cluster, dir) = (Cluster::start(dir.path()).await, dir.path());
    shell(dir, "cp -r $REPO/deploy .; rm -f deploy/overlays/*/.env").await;
    shell(dir, "$REPO/scripts/secrets deploy/overlays/in-cluster").await;
    let secrets = stores.variables().into_iter().map(|(name, value)| format!("{name}={value}\n"));
    std::fs::write(dir.join("deploy/overlays/external/.env"), secrets.collect::<Vec<_>>().concat())
        .unwrap();

    assert_eq!(shell(dir, "ls deploy/overlays").await, "external\nin-cluster\n");
    for overlay in ["in-cluster", "external"] {
        cluster.kubectl(&format!("{APPLY} --kustomize deploy/overlays/{overlay}")).await.unwrap();
    }
    let careless = "create deployment careless --image any --dry-run=server --warnings-as-errors";
    assert!(cluster.kubectl(careless).await.unwrap_err().contains("PodSecurity"));

    let route = cluster.get("grpcroute plaudit").await;
    for target in TARGETS {
        let pod = cluster.get(&format!("deployment {target}")).await;
        let mut served = run_pod(&cluster, &pod["spec"]["template"]["spec"]["containers"][0]).await;
        let rules = list(&route["spec"]["rules"]).iter();
        let rule = rules.filter(|rule| rule["backendRefs"][0]["name"] == target);
        let routed =
            rule.flat_map(|rule| list(&rule["matches"])).map(|it| text(&it["method"]["service"]));
        let mut routed: Vec<_> = routed.filter(|service| service.starts_with("plaudit")).collect();
        served.sort();
        routed.sort_unstable();
        assert_eq!(served, routed);
    }
}
