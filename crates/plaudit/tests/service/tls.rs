//! TLS for clients, and to Postgres.

use std::{fs, path::Path};

use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use crate::prelude::*;

fn trusting(certificates: &Certificates) -> ClientTlsConfig {
    let authority = fs::read(&certificates.authority).unwrap();
    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(authority))
}

fn identity(Certificates { certificate, key, .. }: &Certificates) -> Identity {
    Identity::from_pem(fs::read(certificate).unwrap(), fs::read(key).unwrap())
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[tokio::test]
async fn clients_use_tls_and_a_certificate_of_their_own_if_that_is_asked_for() {
    let stores = Stores::start(Options::default()).await;
    let dirs = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [server, clients] = dirs.each_ref().map(|dir| Certificates::create(dir.path()));
    let metrics = format!("127.0.0.1:{}", reserve_port());
    let tls = [("TLS_CERT", text(&server.certificate)), ("TLS_KEY", text(&server.key))];
    let strict = [("TLS_CLIENT_CA", text(&clients.authority)), ("METRICS_LISTEN", &metrics)];
    let open = stores.node_with(PLAUDIT, "all", &tls).await;
    let strict = stores.node_with(PLAUDIT, "all", &[tls, strict].concat()).await;
    let serves = async |node: &Node, tls| {
        Client::connect_with_tls(node.client().port, tls).try_call(front_page()).await.is_ok()
    };

    assert!(serves(&open, trusting(&server)).await);
    assert!(!serves(&open, trusting(&clients)).await);
    assert!(open.client().try_call(front_page()).await.is_err(), "plaintext");

    assert!(serves(&strict, trusting(&server).identity(identity(&clients))).await);
    assert!(!serves(&strict, trusting(&server).identity(identity(&server))).await);
    assert!(!serves(&strict, trusting(&server)).await);
    let probe = stores.run(PLAUDIT, &format!("health --metrics-listen {metrics}")).await;
    assert_eq!(probe.unwrap(), "SERVING\n");
}

#[tokio::test]
async fn postgres_is_reached_over_tls_and_an_unknown_authority_is_refused() {
    let mut stores = Stores::start(Options::default()).await;
    let dir = tempfile::tempdir().unwrap();
    let certificates = Certificates::create(dir.path());
    stores.postgres.offer_tls(&certificates).await;

    let distrusting = stores.postgres.url().replace("disable", "verify-full");
    let refusal = stores.run(PLAUDIT, &format!("status --database-url {distrusting}")).await;
    assert!(refusal.as_ref().unwrap_err().contains("certificate"), "{refusal:?}");

    let url = format!("{distrusting}&sslrootcert={}", text(&certificates.authority));
    let node = stores.node_with(PLAUDIT, "all", &[("DATABASE_URL", &url)]).await;
    node.client().user("ada").post(article("A", &[])).await;
    node.client().admin().call(v1::FlushRequest {}).await;
    let encrypted = "SELECT DISTINCT ssl FROM pg_stat_ssl WHERE pid <> pg_backend_pid()";
    assert_eq!(stores.postgres.sql(encrypted).await, ["t"]);
}
