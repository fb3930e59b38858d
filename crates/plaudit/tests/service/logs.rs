//! Changes that wait for a reader: moves in lists, which are logged, and imported records.

use crate::prelude::*;

async fn site_with_games(count: usize) -> (Site, Vec<String>) {
    let (site, games) = (Site::start().await, (0..count).map(|n| format!("game-{n}")));
    let games: Vec<_> = games.collect();
    for id in &games {
        site.admin().call(game(id)).await;
    }
    (site, games)
}

#[tokio::test]
async fn a_list_gets_no_key_until_it_is_read() {
    let (site, games) = site_with_games(1).await;
    let ada = site.user("ada");
    for present in [true, false, true].repeat(3) {
        ada.call(shelve(&games[0], Shelf::Tried, present)).await;
    }
    assert_eq!(site.stores.redis.survey(":ada", "EXISTS").await, []);
    assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), games);
    assert_ne!(site.stores.redis.survey(":ada", "EXISTS").await, []);
    assert_eq!(ada.profile().await.tried_count, 1);
}

#[tokio::test]
async fn a_flush_catches_up_the_lists_that_nobody_has_read_since_they_changed() {
    let (site, games) = site_with_games(3).await;
    let ada = site.user("ada");
    ada.call(shelve(&games[0], Shelf::Tried, true)).await;
    site.flush().await;
    assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), games[..1]);

    for (id, present) in games.iter().zip([false, true, true]) {
        ada.call(shelve(id, Shelf::Tried, present)).await;
        site.flush().await;
    }
    assert_eq!(site.stores.redis.survey(":log:", "LLEN").await, []);
    assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), reversed(&games[1..]));
    assert_eq!(ada.profile().await.tried_count, 2);
}

#[tokio::test]
async fn a_list_that_outlives_a_restart_of_redis_is_not_trusted() {
    let mut site = Site::with(Options::single()).await;
    let (first, ada) = (game_with_comments(&site, 1).await[0], site.user("ada"));
    let newest = || comments("g", CommentOrder::New);
    assert_eq!(ids!(site.page(newest()).await), [first]);
    // A rewrite takes in the keys that the append-only file is otherwise spared.
    site.stores.redis.run::<()>(0, &["BGREWRITEAOF"]).await;
    let is_rewritten = async || site.stores.redis.figure("aof_rewrite_in_progress").await == 0;
    eventually("the file is rewritten", is_rewritten).await;

    let second = ada.say(comment("g", "Later")).await;
    ada.call(delete_comment("g", first)).await;
    site.flush().await;
    site.stores.redis.restart(0).await;
    assert_eq!(ids!(site.page(newest()).await), [second]);
}

#[tokio::test]
async fn what_is_logged_before_and_during_a_flush_counts_once() {
    let (site, games) = site_with_games(20).await;
    let (reader, other) = (site.user("reader"), site.user("other"));
    let try_out = async |games: &[String]| {
        for id in games {
            for user in [&reader, &other] {
                user.call(shelve(id, Shelf::Tried, true)).await;
            }
        }
    };
    let check = async |user: &Client| {
        assert_eq!(ids!(user.scroll(shelf(Shelf::Tried), 3).await), reversed(&games));
        assert_eq!(user.profile().await.tried_count, 20);
    };
    try_out(&games[..16]).await;
    site.age_to(Aging::Expired).await;
    try_out(&games[16..18]).await;

    let trap = site.stores.to_postgres.trap_request("MERGE INTO players");
    tokio::join!(site.flush(), async {
        trap.sprung().await;
        try_out(&games[18..]).await;
        check(&reader).await;
        trap.release();
    });
    site.stores.redis.expire().await;
    check(&reader).await;
    check(&other).await;
    site.verify().await;
}

#[tokio::test]
async fn a_list_that_is_read_during_a_flush_is_released_by_it() {
    let (site, games) = site_with_games(1).await;
    let ada = site.user("ada");
    ada.call(shelve(&games[0], Shelf::Tried, true)).await;
    let trap = site.stores.to_postgres.trap_request("MERGE INTO players");
    tokio::join!(site.flush(), async {
        trap.sprung().await;
        site.user("bob").call(view(&games[0], 1)).await;
        assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), games);
        trap.release();
    });
    site.stores.redis.expire().await;
    assert_eq!(site.stores.redis.mentions("tried:ada").await, [""; 0]);
}

#[tokio::test]
async fn the_flush_after_a_failed_one_leaves_nothing_logged() {
    let (site, games) = site_with_games(1).await;
    site.user("ada").say(comment(&games[0], "Before")).await;
    site.sql("ALTER TABLE comments RENAME TO misplaced").await;
    site.admin().refused(v1::FlushRequest {}).await;
    site.user("ada").say(comment(&games[0], "After")).await;
    site.sql("ALTER TABLE misplaced RENAME TO comments").await;

    site.age_to(Aging::Expired).await;
    assert_eq!(site.stores.redis.mentions("user_comments:ada").await, [""; 0]);
    assert_eq!(site.user("ada").scroll(v1::ListUserCommentsRequest::default(), 10).await.len(), 2);
}

#[tokio::test]
async fn a_refused_row_stays_in_the_lists_after_their_logs_have_gone() {
    let (site, games) = site_with_games(1).await;
    site.sql("ALTER TABLE comments ADD CHECK (text <> 'Rude')").await;
    let rude = site.user("ada").say(comment(&games[0], "Rude")).await;
    assert_eq!(site.admin().call(v1::FlushRequest {}).await.set_aside_count, 1);
    site.stores.redis.expire().await;
    assert_eq!(ids!(site.page(comments(&games[0], CommentOrder::New)).await), [rude]);
    assert_eq!(ids!(site.user("ada").page(v1::ListUserCommentsRequest::default()).await), [rude]);
}

#[tokio::test]
async fn an_imported_comment_can_be_read_and_liked_before_postgres_has_it() {
    let (site, games) = site_with_games(1).await;
    site.flush().await;
    let rows = format!("game_id,text,like_count\n{}", "game-0,Old,7\n".repeat(1_500));
    std::fs::write(site.stores.dir().join("file"), rows).unwrap();

    let trap = site.stores.to_postgres.trap_request("MERGE INTO comments");
    let (report, ()) = tokio::join!(site.stores.run(PLAUDIT, "import comments file"), async {
        trap.sprung().await;
        let waiting = async || site.rating(&games[0]).await.comment_count == 1_500;
        eventually("all of it is in Redis", waiting).await;
        let oldest = site.page(comments(&games[0], CommentOrder::New).paged(100, "", 15)).await;
        let liked = site.user("ada").call(like(&games[0], oldest[99].id, true)).await;
        assert_eq!(liked.like_count, 8);
        trap.release();
    });
    report.unwrap();
    let hot = site.scroll(comments(&games[0], CommentOrder::Hot), 100).await;
    assert_eq!((hot.len(), hot[0].like_count), (1_500, 8));
    site.verify().await;
}

#[tokio::test]
async fn an_import_that_is_edited_before_postgres_has_it_keeps_its_likes_and_its_origin() {
    let (site, games) = site_with_games(1).await;
    site.sql("ALTER TABLE comments ADD CHECK (text <> 'Rude')").await;
    let rows = "game_id,author,text,like_count\ngame-0,ada,Rude,7\n";
    std::fs::write(site.stores.dir().join("file"), rows).unwrap();
    site.stores.run(PLAUDIT, "import comments file").await.unwrap_err();

    let comment_id = site.page(comments(&games[0], CommentOrder::New)).await[0].id;
    let (game_id, text) = (games[0].clone(), Some("Polite".into()));
    site.user("ada")
        .call(v1::UpdateCommentRequest { game_id, comment_id, text, stars: None })
        .await;
    site.stores.run(PLAUDIT, "import comments file").await.unwrap();
    assert_eq!(site.sql("SELECT text, base_likes FROM comments").await, ["Polite|7"]);
    site.verify().await;
}

#[tokio::test]
async fn a_refused_rank_is_forgotten_once_its_own_row_is_taken() {
    let (site, games) = site_with_games(1).await;
    site.sql("ALTER TABLE players ADD CHECK (trial_time IS NULL)").await;
    let (ada, bob) = (site.user("ada"), site.user("bob"));
    for user in [&ada, &bob] {
        user.call(shelve(&games[0], Shelf::Tried, true)).await;
    }
    assert_eq!(site.admin().call(v1::FlushRequest {}).await.set_aside_count, 2);
    bob.call(shelve(&games[0], Shelf::Tried, false)).await;
    assert_eq!(site.admin().call(v1::FlushRequest {}).await.set_aside_count, 1);

    site.stores.redis.expire().await;
    assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), games);
    assert_eq!(site.stores.redis.mentions("tried:bob").await, [""; 0]);
}

#[tokio::test]
async fn a_full_redis_keeps_no_list_that_a_reader_makes() {
    let site = Site::with(Options::single()).await;
    site.stores.redis.run::<()>(0, &["CONFIG", "SET", "maxmemory", "1"]).await;
    let readers = std::cell::Cell::new(0);
    eventually("new lists are kept only briefly", async || {
        let name = format!("reader-{}-", readers.replace(readers.get() + 1));
        assert_eq!(site.user(&name).profile().await.tried_count, 0);
        let lists = site.stores.redis.survey(&name, "PTTL").await;
        !lists.is_empty() && lists.iter().all(|(_, ttl)| *ttl <= 500)
    })
    .await;
}
