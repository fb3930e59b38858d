use serde_json::{Value, json};

use super::{repository, shell, start};
use crate::prelude::*;

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn the_alerts_fire_when_they_should() {
    let report =
        shell(&repository(), "promtool test rules deploy/prometheus/alerts.test.yml").await;
    assert!(report.contains("SUCCESS"), "{report}");
}

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn prometheus_scrapes_every_target_and_has_all_that_the_alerts_ask_for() {
    let stores = Stores::start(Options::default()).await;
    let addresses = TARGETS.map(|_| format!("127.0.0.1:{}", reserve_port()));
    let mut nodes = Vec::new();
    for (target, address) in TARGETS.iter().zip(&addresses) {
        nodes.push(stores.node_with(PLAUDIT, target, &[("METRICS_LISTEN", address)]).await);
    }
    nodes[0].client().user("ada").post(article("A", &[])).await;

    let alerts = repository().join("deploy/prometheus/alerts.yml");
    let job = json!({ "job_name": "plaudit", "static_configs": [{ "targets": addresses }] });
    let config = json!({ "global": { "scrape_interval": "1s" }, "rule_files": [alerts], "scrape_configs": [job] });
    std::fs::write(stores.dir().join("prometheus.yml"), config.to_string()).unwrap();
    let port = reserve_port();
    let mut prometheus =
        start(stores.dir(), &format!("prometheus --web.listen-address=127.0.0.1:{port}"));
    let value = async |query: &str| {
        let answer = web::get(port, &format!("/api/v1/query?query={query}")).await;
        let answer: Value = serde_json::from_str(answer.split_once("\r\n\r\n")?.1).ok()?;
        Some(answer["data"]["result"][0]["value"][1].as_str()?.to_owned())
    };
    for (query, expected) in [
        ("sum(up)", "5"),
        ("count(count(plaudit_call_duration_seconds_count)by(instance))", "5"),
        ("sum(plaudit_calls_total)", "1"),
        ("sum(plaudit_backlog_writes)", "1"),
    ] {
        eventually(query, async || value(query).await.as_deref() == Some(expected)).await;
    }

    let alerts = std::fs::read_to_string(alerts).unwrap();
    let words = alerts.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    for metric in words.filter(|word| word.starts_with("plaudit_")) {
        assert!(value(metric).await.is_some(), "{metric}");
    }
    prometheus.stop().await.unwrap();
}
