//! Redis on its own, under Sentinel and as a cluster. Every test's Redis has a password.

use crate::prelude::*;

#[tokio::test]
async fn every_topology_works_over_tls_and_an_unknown_authority_is_refused() {
    let check = async |topology, partitions| {
        let stores =
            Stores::start(Options { topology, redis_tls: true, ..Options::default() }).await;
        assert!(stores.redis.url().starts_with("rediss"));
        let node = stores.node(PLAUDIT, "all").await;
        let id = game_with_comments(&node.client(), 1).await;
        assert_eq!(ids!(node.client().page(comments("g", CommentOrder::New)).await), id);
        assert_eq!(
            stores.postgres.sql("SELECT game_partitions FROM installation").await,
            [partitions]
        );

        let mut distrusting = stores.variables();
        distrusting.retain(|(name, _)| name != "SSL_CERT_FILE");
        let refusal = run(PLAUDIT, stores.dir(), &distrusting, "status").await.unwrap_err();
        assert!(refusal.contains("certificate"), "{refusal}");
    };
    tokio::join!(
        check(Topology::Single, "1"),
        check(Topology::Sentinel, "1"),
        check(Topology::Cluster, "16")
    );
}

#[tokio::test]
async fn a_write_and_its_retry_wait_for_a_replica() {
    let site = Site::with(Options { topology: Topology::Sentinel, ..Options::default() }).await;
    let (id, bob) = (site.user("ada").post(article("A", &[])).await, site.user("bob"));
    let signal_replicas = |signal| [1, 2].map(|replica| site.stores.redis.signal(replica, signal));

    signal_replicas(Signal::SIGSTOP);
    assert_eq!(bob.refused(vote(id, Vote::Up)).await, unavailable());
    assert_eq!(
        bob.refused(vote(id, Vote::Up)).await,
        unavailable(),
        "the retry changes nothing, and still waits"
    );
    signal_replicas(Signal::SIGCONT);
    eventually("the vote is acknowledged", async || bob.try_call(vote(id, Vote::Up)).await.is_ok())
        .await;
    assert_eq!(site.article(id).await.votes, 2);
}

#[tokio::test]
async fn postgres_gets_no_write_that_a_failover_could_take_back() {
    let site = Site::with(Options { topology: Topology::Sentinel, ..Options::default() }).await;
    let ada = site.user("ada");
    ada.post(article("A", &[])).await;
    let signal_replicas = |signal| [1, 2].map(|replica| site.stores.redis.signal(replica, signal));
    let titles = || site.sql("SELECT title FROM articles ORDER BY id");

    signal_replicas(Signal::SIGSTOP);
    assert_eq!(ada.refused(article("B", &[])).await, unavailable());
    assert_eq!(site.admin().refused(v1::FlushRequest {}).await, unavailable());
    assert_eq!(titles().await, [""; 0]);
    signal_replicas(Signal::SIGCONT);
    let flushes = async || site.admin().try_call(v1::FlushRequest {}).await.is_ok();
    eventually("a flush goes through", flushes).await;
    assert_eq!(titles().await[0], "A");
}

#[tokio::test]
async fn a_cluster_spreads_the_games_over_its_primaries_and_needs_its_own_url() {
    let stores = Stores::start(Options { topology: Topology::Cluster, ..Options::default() }).await;
    stores.run(PLAUDIT, "status").await.unwrap();
    let heads = stores.redis.run_everywhere::<Vec<String>>(&["KEYS", "*:head:"]).await;
    assert!(heads.iter().all(|heads| heads.len() >= 4), "{heads:?}");

    let url = stores.redis.url().replace("+cluster", "");
    let refusal = stores
        .run(PLAUDIT, &format!("status --redis-url {}", url.split(',').next().unwrap()))
        .await;
    assert!(refusal.unwrap_err().contains("redis+cluster://"));
}
