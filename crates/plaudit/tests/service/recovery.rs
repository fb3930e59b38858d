//! Stores that go away, and come back different.

use crate::prelude::*;

#[tokio::test]
async fn no_id_is_used_twice_after_a_wipe() {
    let site = Site::start().await;
    site.admin().call(game("g")).await;
    site.flush().await;
    let ada = site.user("ada");
    let post = async || (ada.post(article("A", &[])).await, ada.say(comment("g", "Words")).await);
    let lost = [post().await, post().await, post().await];
    site.stores.redis.wipe().await;
    let (article_id, comment_id) = post().await;
    assert!(article_id > lost[2].0 && comment_id > lost[2].1);
    assert_eq!(site.rating("g").await.comment_count, 1);
}

#[tokio::test]
async fn no_process_serves_a_page_from_before_a_wipe() {
    let site = Site::start().await;
    let (posted, other) = (game_with_comments(&site, 2).await, site.stores.replica().await);
    let hot = comments("g", CommentOrder::Hot);
    site.flush().await;
    site.user("eve").call(like("g", posted[1], true)).await;
    assert_eq!(other.page(hot.clone()).await[0].like_count, 1);

    // This like takes the journal position that the lost one had.
    site.stores.redis.wipe().await;
    site.user("bob").call(like("g", posted[0], true)).await;
    let likes: Vec<_> = other.page(hot).await.iter().map(|it| (it.id, it.like_count)).collect();
    assert_eq!(likes, [(posted[0], 1), (posted[1], 0)]);
    site.flush().await;
    assert_eq!(site.sql("SELECT user_id FROM comment_likes").await, ["bob"]);
}

#[tokio::test]
async fn postgres_wins_over_a_snapshot_from_before_the_last_flush() {
    let mut site = Site::with(Options::single()).await;
    let (first, ada) = (game_with_comments(&site, 1).await[0], site.user("ada"));
    let snapshot = site.stores.redis.snapshot().await;
    ada.call(edit_comment("g", first, "Edited")).await;
    let second = ada.say(comment("g", "Second")).await;
    site.flush().await;

    site.stores.redis.restore(&snapshot).await;
    assert_eq!(site.comment("g", first).await.text, "Edited");
    let third = ada.say(comment("g", "Third")).await;
    site.flush().await;
    assert_eq!(
        ids!(site.scroll(comments("g", CommentOrder::New), 10).await),
        [third, second, first]
    );
    assert_eq!(
        site.sql("SELECT text FROM comments ORDER BY id").await,
        ["Edited", "Second", "Third"]
    );
}

#[tokio::test]
async fn a_snapshot_from_after_the_last_flush_keeps_its_writes_and_repeats_no_id() {
    let mut site = Site::with(Options::single()).await;
    let (flushed, ada) = (game_with_comments(&site, 1).await[0], site.user("ada"));
    site.flush().await;
    let kept = ada.say(comment("g", "Kept")).await;
    let snapshot = site.stores.redis.snapshot().await;
    let lost = ada.say(comment("g", "Lost")).await;

    site.stores.redis.restore(&snapshot).await;
    let after = ada.say(comment("g", "After")).await;
    assert!(after > lost);
    site.age_to(Aging::Wiped).await;
    assert_eq!(
        ids!(site.scroll(comments("g", CommentOrder::New), 10).await),
        [after, kept, flushed]
    );
}

#[tokio::test]
async fn hot_calls_go_on_while_postgres_is_down_and_cold_ones_say_so() {
    let site = Site::start().await;
    site.admin().call(game("cold")).await;
    site.age_to(Aging::Expired).await;
    let (id, bob) = (game_with_comments(&site, 1).await[0], site.user("bob"));

    site.stores.to_postgres.set_cut(true);
    bob.call(like("g", id, true)).await;
    let answer = bob.say(reply("g", id)).await;
    assert_eq!(ids!(bob.page(replies("g", id)).await), [answer]);
    assert!(bob.page(comments("g", CommentOrder::Hot)).await[0].my_like);
    let cold = tokio::join!(
        bob.refused(get_rating("cold")),
        bob.refused(comments("cold", CommentOrder::Hot))
    );
    assert_eq!(cold, (unavailable(), unavailable()));
    assert_eq!(site.status().await.backlog, 4);

    site.stores.to_postgres.set_cut(false);
    assert_eq!(bob.rating("cold").await.rating_count, 0);
    assert_eq!(site.flush().await.write_count, 4);
}

#[tokio::test]
async fn every_call_is_unavailable_while_redis_is_down_and_nothing_is_lost() {
    let mut site = Site::with(Options::single()).await;
    let ada = site.user("ada");
    let id = ada.post(article("A", &[])).await;
    site.page(front_page()).await;

    site.stores.redis.kill(0);
    assert_eq!(site.refused(front_page()).await, unavailable());
    assert_eq!(ada.refused(vote(id, Vote::Down)).await, unavailable());
    site.stores.redis.restart(0).await;
    assert_eq!(ada.call(vote(id, Vote::Down)).await.votes, -1);
}

#[tokio::test]
async fn a_post_whose_reply_was_cut_off_is_not_made_twice() {
    let site = Site::with(Options::single()).await;
    let post = v1::PostCommentRequest { request_id: "once".into(), ..comment("g", "Cut off") };
    let bob = site.user("bob");
    game_with_comments(&site, 1).await;

    let trap = site.stores.to_redis.trap_reply("Cut off");
    trap.sever();
    assert_eq!(bob.refused(post.clone()).await, unavailable());
    assert_eq!(site.rating("g").await.comment_count, 2, "the script did run");
    let id = bob.say(post).await;
    assert_eq!(site.comment("g", id).await.text, "Cut off");
    assert_eq!(site.rating("g").await.comment_count, 2);
}

#[tokio::test]
async fn a_postgres_behind_the_journal_stops_the_flush() {
    let site = Site::start().await;
    let ada = site.user("ada");
    ada.post(article("Flushed", &[])).await;
    site.flush().await;
    site.sql("TRUNCATE articles; UPDATE partitions SET watermark = 0").await;
    ada.post(article("Waiting", &[])).await;

    assert_eq!(site.admin().refused(v1::FlushRequest {}).await, unavailable());
    let status = site.status().await;
    assert!(status.last_error.contains("Postgres is behind") && status.backlog == 1, "{status:?}");
    assert_eq!(site.sql("SELECT count(*) FROM articles").await, ["0"]);
}

#[tokio::test]
async fn a_full_redis_refuses_writes_and_serves_reads_until_a_flush_frees_it() {
    let redis_settings = "maxmemory 8mb".to_owned();
    let stores = Stores::start(Options { redis_settings, ..Options::single() }).await;
    let nodes = (stores.node(PLAUDIT, "games").await, stores.node(PLAUDIT, "comments").await);
    let (ada, long) = (nodes.1.client().user("ada"), comment("g", &"x".repeat(10_000)));
    let mut worker = stores.node(PLAUDIT, "writeback").await;
    for id in ["g", "cold"] {
        nodes.0.client().admin().call(game(id)).await;
    }
    assert!(worker.stop().await);
    stores.redis.expire().await;

    let mut posted = 0;
    while ada.try_call(long.clone()).await.is_ok() {
        posted += 1;
    }
    stores.redis.run::<()>(0, &["CONFIG", "SET", "maxmemory", "7mb"]).await;
    assert_eq!(ada.refused(long.clone()).await, unavailable());
    assert_eq!(ada.call(comments("g", CommentOrder::Hot)).await.total_size, posted);
    assert_eq!(ada.rating("cold").await.comment_count, 0);

    worker.restart().await;
    eventually("the worker has freed memory", async || ada.try_call(long.clone()).await.is_ok())
        .await;
    assert_eq!(ada.rating("g").await.comment_count, posted + 1);
}
