//! Streams.

use tonic::Streaming;

use crate::prelude::*;

async fn watch_rating(client: &Client) -> Streaming<v1::WatchRatingResponse> {
    client.watch(v1::WatchRatingRequest { game_id: "g".into() }).await.unwrap()
}

async fn next_count(stream: &mut Streaming<v1::WatchRatingResponse>) -> i64 {
    stream.message().await.unwrap().unwrap().rating.unwrap().rating_count
}

#[tokio::test]
async fn a_ranking_is_sent_now_and_when_a_write_through_any_replica_changes_it() {
    let site = Site::start().await;
    let (other, ada) = (site.stores.replica().await, site.user("ada"));
    let request = v1::WatchRankingRequest { group: "Rust".into(), order: ArticleOrder::Top.into() };
    let mut stream = other.watch(request).await.unwrap();
    let mut next = async || ids!(stream.message().await.unwrap().unwrap().articles);
    assert_eq!(next().await, [0; 0]);

    let first = ada.post(article("A", &["rust"])).await;
    assert_eq!(next().await, [first]);
    ada.post(article("Elsewhere", &["go"])).await;
    site.age_to(Aging::Expired).await;
    // A load that the next post overtook could give its page with the length from before it.
    other.page(ranking("rust", ArticleOrder::Top)).await;
    tokio::time::sleep(Duration::from_millis(600)).await;
    let second = ada.post(article("B", &["rust"])).await;
    assert_eq!(next().await, [second, first], "nothing was sent in between");
    site.user("bob").call(vote(first, Vote::Up)).await;
    assert_eq!(next().await, [first, second]);
}

#[tokio::test(flavor = "multi_thread")]
async fn five_thousand_watchers_share_one_source() {
    let stores = Stores::start(Options::single()).await;
    let (games, ratings) =
        (stores.node(PLAUDIT, "games").await, stores.node(PLAUDIT, "comments").await);
    games.client().admin().call(game("g")).await;
    let client = ratings.client();
    let started = std::time::Instant::now();
    stores.redis.run::<()>(0, &["CONFIG", "RESETSTAT"]).await;

    let mut streams = Vec::new();
    for _ in 0..20 {
        streams.extend(join_all((0..250).map(|_| watch_rating(&client))).await);
    }
    assert_eq!(join_all(streams.iter_mut().map(next_count)).await, vec![0; 5_000]);
    client.user("ada").call(rate("g", 5)).await;
    assert_eq!(join_all(streams.iter_mut().map(next_count)).await, vec![1; 5_000]);

    // One watcher costs four scripts a second, and the health checks two more.
    let stats: String = stores.redis.run(0, &["INFO", "commandstats"]).await;
    let scripts = stats.split("cmdstat_evalsha:calls=").nth(1).unwrap().split(',').next().unwrap();
    assert!(
        scripts.parse::<u64>().unwrap() <= 10 + 6 * (started.elapsed().as_secs() + 1),
        "{scripts} scripts"
    );
}

#[tokio::test]
async fn a_slow_reader_skips_to_the_latest_page() {
    let site = Site::start().await;
    let ada = site.user("ada");
    let long = v1::PostArticleRequest { title: "📺".repeat(500), ..article("", &[]) };
    let id = join_all((0..25).map(|_| ada.post(long.clone()))).await[0];
    // Its window is full before one page is through.
    let slow =
        Client::connect_with(site.port, |endpoint| endpoint.initial_stream_window_size(1_024));
    let mut stream = slow.watch(v1::WatchRankingRequest::default()).await.unwrap();
    for voter in crowd(&site, 12) {
        voter.call(vote(id, Vote::Up)).await;
        tokio::time::sleep(Duration::from_millis(300)).await;
    }

    let mut pages = 1;
    while stream.message().await.unwrap().unwrap().articles[0].votes < 13 {
        pages += 1;
    }
    assert!(pages <= 4, "{pages} of 13 pages were queued");
}

#[tokio::test]
async fn streams_end_cleanly_at_a_stop() {
    let mut site = Site::start().await;
    site.admin().call(game("g")).await;
    let mut stream = watch_rating(&site).await;
    assert_eq!(next_count(&mut stream).await, 0);
    site.services.stop().await;
    assert_eq!(stream.message().await.unwrap(), None);
}

#[tokio::test]
async fn a_stream_ends_with_an_error_and_not_with_silence() {
    let mut site = Site::with(Options::single()).await;
    let unknown = site.watch(v1::WatchRatingRequest { game_id: "g".into() }).await.unwrap_err();
    assert_eq!(Refused::from(unknown), Refused::new(Code::NotFound, "GAME_NOT_FOUND"));
    site.admin().call(game("g")).await;
    let mut stream = watch_rating(&site).await;
    assert_eq!(next_count(&mut stream).await, 0);
    site.stores.redis.kill(0);
    assert_eq!(Refused::from(stream.message().await.unwrap_err()), unavailable());
}
