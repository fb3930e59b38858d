//! What a flush writes, and when it comes.

use crate::prelude::*;

#[tokio::test]
async fn a_flush_writes_and_records_the_range_of_new_comment_ids() {
    let site = Site::start().await;
    let first = game_with_comments(&site, 3).await;
    let status = site.status().await;
    assert_eq!((status.backlog, status.backlog_age.is_some()), (4, true));
    assert_eq!(site.sql("SELECT count(*) FROM comments").await, ["0"]);

    let ranges = |flushed: v1::FlushResponse| {
        flushed.ranges.iter().map(|it| (it.first_id, it.last_id)).collect::<Vec<_>>()
    };
    assert_eq!(ranges(site.flush().await), [(first[0], first[2])]);
    assert_eq!(site.flush().await, v1::FlushResponse::default());
    let second = game_with_comments(&site, 2).await;
    assert_eq!(ranges(site.flush().await), [(first[2] + 1, second[1])]);

    let recorded =
        site.sql("SELECT last_id - first_id + 1 FROM flushed_ranges ORDER BY first_id").await;
    assert_eq!(recorded, ["3", "2"]);
    let status = site.status().await;
    assert_eq!((status.backlog, status.backlog_age), (0, None));
}

#[tokio::test]
async fn a_comment_posted_edited_and_deleted_before_any_flush_is_kept_marked() {
    let site = Site::start().await;
    let (id, ada) = (game_with_comments(&site, 1).await[0], site.user("ada"));
    ada.call(edit_comment("g", id, "Edited")).await;
    ada.call(delete_comment("g", id)).await;
    for aging in [Aging::None, Aging::Flushed, Aging::Expired, Aging::Wiped] {
        site.age_to(aging).await;
        assert_eq!(site.refused(get_comment("g", id)).await, no_comment());
    }
    assert_eq!(site.sql("SELECT text, deleted FROM comments").await, ["Edited|t"]);
}

#[tokio::test]
async fn the_next_flush_carries_an_edit_and_a_like_of_a_flushed_comment() {
    at_every_age(async |site| {
        let id = game_with_comments(site, 1).await[0];
        site.age_to(site.aging.max(Aging::Flushed)).await;
        site.user("ada").call(edit_comment("g", id, "Edited")).await;
        site.user("bob").call(like("g", id, true)).await;
        assert_eq!(site.flush().await.ranges, []);
        let rows = site.sql(
            "SELECT text, like_count, user_id FROM comments JOIN comment_likes ON comment_id = id",
        );
        assert_eq!(rows.await, ["Edited|1|bob"]);
    })
    .await;
}

#[tokio::test]
async fn a_like_that_arrives_during_a_flush_stays_pinned_for_the_next() {
    let site = Site::start().await;
    let id = game_with_comments(&site, 1).await[0];
    site.user("bob").call(like("g", id, true)).await;
    let trap = site.stores.to_postgres.trap_request("MERGE INTO comment_likes");
    tokio::join!(site.flush(), async {
        trap.sprung().await;
        site.user("eve").call(like("g", id, true)).await;
        trap.release();
    });

    site.stores.redis.expire().await;
    assert_eq!(site.user("eve").call(like("g", id, true)).await.like_count, 2);
    site.flush().await;
    assert_eq!(
        site.sql("SELECT like_count, (SELECT count(*) FROM comment_likes) FROM comments").await,
        ["2|2"]
    );
}

#[tokio::test]
async fn the_worker_flushes_on_its_schedule_and_a_restart_does_not_reset_the_clock() {
    let stores = Stores::start(Options::default()).await;
    let mut node = stores.node(PLAUDIT, "all").await;
    node.client().user("ada").post(article("A", &[])).await;
    node.kill();
    assert_eq!(stores.postgres.sql("SELECT count(*) FROM articles").await, ["0"]);

    // The last flush was at the installation, and is now 30 minutes ago.
    let head = &key(&schema::HEAD);
    let primary = stores.redis.holder_of(head).await;
    stores.redis.run::<i64>(primary, &["HINCRBY", head, "flush_time", "-1800000000"]).await;
    node.restart().await;
    eventually("it is flushed", async || {
        stores.postgres.sql("SELECT title FROM articles").await == ["A"]
    })
    .await;
}

#[tokio::test]
async fn a_large_backlog_brings_the_flush_forward() {
    let site = Site::start().await;
    site.user("ada").post(article("A", &[])).await;
    // It now looks as if 200,000 more writes were waiting.
    let (head, redis) = (&key(&schema::HEAD), &site.stores.redis);
    redis.run::<i64>(redis.holder_of(head).await, &["HINCRBY", head, "flushed", "-200000"]).await;
    eventually("it is flushed", async || site.sql("SELECT title FROM articles").await == ["A"])
        .await;
}

#[tokio::test]
async fn a_failed_flush_shows_why_and_is_retried_within_seconds() {
    let site = Site::start().await;
    game_with_comments(&site, 1).await;
    site.sql("ALTER TABLE comments RENAME TO misplaced").await;
    let failure = site.admin().try_call(v1::FlushRequest {}).await.unwrap_err();
    assert!(!failure.message().contains("comments"), "the cause is for the log and the status");
    let status = site.status().await;
    assert!(status.last_error.contains(r#"relation "comments" does not exist"#), "{status:?}");
    assert_eq!(status.backlog, 2);

    site.sql("ALTER TABLE misplaced RENAME TO comments").await;
    eventually("the worker has tried again", async || site.status().await.last_error.is_empty())
        .await;
    assert_eq!(site.sql("SELECT count(*) FROM comments").await, ["1"]);
}

#[tokio::test]
async fn a_row_that_postgres_refuses_is_set_aside_and_blocks_nothing_else() {
    let site = Site::start().await;
    site.sql("ALTER TABLE comments ADD CONSTRAINT polite CHECK (text <> 'Rude')").await;
    let mut posted = game_with_comments(&site, 60).await;
    let (ada, flush) = (site.user("ada"), async || site.admin().call(v1::FlushRequest {}).await);
    let rude = ada.say(comment("g", "Rude")).await;
    posted.extend([rude, ada.say(comment("g", "Kind")).await]);

    for likes in 1..=2 {
        assert_eq!(flush().await.set_aside_count, 1);
        let status = site.status().await;
        assert!(status.last_error.contains("polite") && status.set_aside_count == 1, "{status:?}");
        assert_eq!(site.sql("SELECT count(*) FROM comments").await, ["61"]);
        site.stores.redis.expire().await;
        assert_eq!(
            site.user(&format!("{likes}")).call(like("g", rude, true)).await.like_count,
            likes
        );
        assert_eq!(
            ids!(site.scroll(comments("g", CommentOrder::New), 25).await),
            reversed(&posted)
        );
    }

    site.sql("ALTER TABLE comments DROP CONSTRAINT polite").await;
    site.age_to(Aging::Wiped).await;
    let kept = site.comment("g", rude).await;
    assert_eq!((&*kept.text, kept.like_count, &*site.status().await.last_error), ("Rude", 2, ""));
}

#[tokio::test]
async fn an_entry_from_a_newer_release_waits_for_a_newer_worker() {
    let site = Site::start().await;
    site.user("ada").post(article("A", &[])).await;
    let redis = &site.stores.redis;
    let primary = redis.holder_of(&key(&schema::HEAD)).await;
    redis
        .run::<()>(primary, &["XADD", &key(&schema::JOURNAL), "2-1", "format", "2", "time", "0"])
        .await;
    redis.run::<()>(primary, &["HSET", &key(&schema::HEAD), "sequence", "2"]).await;

    assert_eq!(site.admin().refused(v1::FlushRequest {}).await, unavailable());
    let status = site.status().await;
    assert!(status.last_error.contains("newer worker") && status.backlog == 1, "{status:?}");
    assert_eq!(site.sql("SELECT title FROM articles").await, ["A"]);
}
