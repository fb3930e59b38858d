//! How a service stops, and how it lets go of its clients.

use tokio::net::TcpStream;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::prelude::*;

#[tokio::test]
async fn on_sigterm_a_service_says_so_finishes_its_calls_and_exits() {
    let site = Site::start().await;
    site.admin().call(game("cold")).await;
    site.age_to(Aging::Expired).await;
    let probes = reserve_port();
    let settings = [("DRAIN_DELAY", "6s"), ("METRICS_LISTEN", &format!("127.0.0.1:{probes}"))];
    let mut node = site.stores.node_with(PLAUDIT, "games", &settings).await;
    let (client, probe) = (node.client(), Client::connect(probes));

    let mut watches = Vec::new();
    for service in ["", "liveness"] {
        let request = HealthCheckRequest { service: service.into() };
        watches.push(HealthClient::new(client.channel.clone()).watch(request).await.unwrap());
    }

    let trap = site.stores.to_postgres.trap_reply("FROM games");
    let (slow, ()) = tokio::join!(client.game("cold"), async {
        trap.sprung().await;
        node.signal(Signal::SIGTERM);
        let stopping = async || probe.health("").await == Some(ServingStatus::NotServing);
        eventually("it reports NOT_SERVING", stopping).await;
        let new_client = node.client().health("plaudit.v1.GameService").await;
        assert_eq!(new_client, Some(ServingStatus::NotServing), "it still takes connections");

        let closed = async || TcpStream::connect(("127.0.0.1", client.port)).await.is_err();
        eventually("it takes no more connections", closed).await;
        assert_eq!(probe.health("liveness").await, Some(ServingStatus::Serving));
        trap.release();
    });
    assert_eq!(slow.title, "A game");
    assert!(node.finish().await);
    assert!(!node.log().contains("calls still open"), "{}", node.log());
}

#[tokio::test]
async fn a_service_that_has_lost_redis_is_alive_and_not_ready() {
    let mut stores = Stores::start(Options::single()).await;
    let node = stores.node(PLAUDIT, "articles").await;
    let ask = format!("health --listen 127.0.0.1:{}", node.client().port);
    stores.redis.kill(0);
    let unready = async || stores.run(PLAUDIT, &ask).await == Err("plaudit: NOT_SERVING\n".into());
    eventually("it is not ready", unready).await;
    assert_eq!(node.client().health("liveness").await, Some(ServingStatus::Serving));
}

#[tokio::test]
async fn an_old_connection_takes_no_new_calls_and_keeps_its_streams() {
    let stores = Stores::start(Options::default()).await;
    let node = stores.node_with(PLAUDIT, "all", &[("MAX_CONNECTION_AGE", "300ms")]).await;
    let client = node.client();
    let mut stream = client.watch(v1::WatchRankingRequest::default()).await.unwrap();
    assert_eq!(stream.message().await.unwrap().unwrap().articles, []);

    let bare = bare_connection(&client).await;
    eventually("it is told to go away", async || bare.clone().ready().await.is_err()).await;
    let id = node.client().user("ada").post(article("A", &[])).await;
    assert_eq!(ids!(stream.message().await.unwrap().unwrap().articles), [id]);
}
