//! More calls than the stores can take.

use futures_util::{StreamExt, stream::FuturesUnordered};

use crate::prelude::*;

fn overloaded() -> Refused {
    Refused::new(Code::Unavailable, "OVERLOADED")
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_past_the_queue_are_shed_at_once_and_change_nothing() {
    let stores = Stores::start(Options::single()).await;
    let node = stores.node(PLAUDIT, "games").await;
    node.client().admin().call(game("g")).await;
    let ada = node.client().admin();

    stores.redis.signal(0, Signal::SIGSTOP);
    let mut calls: FuturesUnordered<_> = (0..6_000).map(|_| ada.try_call(view("g", 1))).collect();
    // On a slow machine, calls that reached Redis may time out before the queue is full.
    let (mut served, mut unsure) = (0, 0);
    while Refused::from(calls.next().await.unwrap().unwrap_err()) != overloaded() {
        unsure += 1;
    }
    stores.redis.signal(0, Signal::SIGCONT);

    while let Some(outcome) = calls.next().await {
        match outcome.map_err(Refused::from) {
            Ok(_) => served += 1,
            Err(refusal) => unsure += i64::from(refusal != overloaded()),
        }
    }
    assert!((served..=served + unsure).contains(&ada.game("g").await.popularity));
}

#[tokio::test(flavor = "multi_thread")]
async fn cold_reads_that_are_stuck_hold_up_neither_hot_calls_nor_the_flush() {
    let site = Site::start().await;
    let ada = site.user("ada");
    join_all((0..30).map(|_| ada.post(article("A", &["rust"])))).await;
    site.age_to(Aging::Expired).await;
    let id = game_with_comments(&site, 1).await[0];

    let lock = site.stores.postgres.lock("article_groups").await;
    let pages = (1..=100).flat_map(|size| {
        (1..=25).map(move |page| ranking("rust", ArticleOrder::Top).paged(size, "", page))
    });
    let mut cold: FuturesUnordered<_> = pages.map(|page| site.try_call(page)).collect();
    assert_eq!(Refused::from(cold.next().await.unwrap().unwrap_err()), overloaded());

    ada.call(like("g", id, true)).await;
    assert_eq!(site.page(comments("g", CommentOrder::Hot)).await[0].like_count, 1);
    assert_eq!(site.flush().await.write_count, 3);
    drop((cold, lock));
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_whose_requests_never_come_take_nobodys_place() {
    let site = Site::start().await;
    let mut bare = bare_connection(&site).await;
    let mut open = Vec::new();
    for _ in 0..7_000 {
        bare = bare.ready().await.unwrap();
        open.push(
            bare.send_request(bare_request::<v1::GetGameRequest>().body(()).unwrap(), false)
                .unwrap(),
        );
    }
    // The server has taken up all of those by the time it answers the last.
    let (response, mut body) = open.pop().unwrap();
    body.send_data(b"\0\0\0\0\x03\x0a\x01g"[..].into(), true).unwrap();
    assert_eq!(
        tonic::Status::from_header_map(response.await.unwrap().headers()).unwrap().code(),
        Code::NotFound
    );
    site.call(front_page()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn watching_ever_more_things_is_refused_until_some_streams_close() {
    let site = Site::start().await;
    let watch = |n: i32| site.watch(v1::WatchRankingRequest { group: n.to_string(), order: 0 });
    let (mut streams, mut n) = (Vec::new(), 0);
    // A slow machine ends some streams for lagging, so it may take more than the limit to reach it.
    loop {
        let (opened, refused): (Vec<_>, Vec<_>) =
            join_all((n..n + 100).map(watch)).await.into_iter().partition(Result::is_ok);
        streams.extend(opened);
        n += 100;
        if refused
            .into_iter()
            .filter_map(Result::err)
            .any(|status| Refused::from(status) == overloaded())
        {
            break;
        }
        assert!(n < 20_000);
    }
    assert!(streams.len() >= 2_000);
    drop(streams);
    eventually("there is room again", async || watch(-1).await.is_ok()).await;
}
