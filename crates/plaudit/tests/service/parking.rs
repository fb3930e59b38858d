//! Changes that are parked, because Redis has no key for them.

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
async fn a_list_gets_no_key_until_it_is_read_or_has_changed_often() {
    let (site, games) = site_with_games(8).await;
    let (ada, bob) = (site.user("ada"), site.user("bob"));
    let keys_of = async |user| site.stores.redis.survey(user, "EXISTS").await.len();
    ada.call(shelve(&games[0], Shelf::Tried, true)).await;
    assert_eq!(keys_of(":ada").await, 0);
    assert_eq!(ids!(ada.page(shelf(Shelf::Tried)).await), games[..1]);
    assert!(keys_of(":ada").await >= 2, "the shelf and its size");

    for present in [true, false].repeat(4) {
        bob.call(shelve(&games[0], Shelf::Tried, present)).await;
    }
    assert_eq!(keys_of(":bob").await, 2);
    assert_eq!((bob.page(shelf(Shelf::Tried)).await, bob.profile().await.tried_count), (vec![], 0));
}

#[tokio::test]
async fn what_is_parked_before_and_during_a_flush_counts_once() {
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

    let trap = site.stores.to_postgres.trap_request("MERGE INTO shelves");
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
    let trap = site.stores.to_postgres.trap_request("MERGE INTO shelves");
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
async fn the_flush_after_a_failed_one_leaves_nothing_parked() {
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
async fn a_refused_row_stays_in_the_lists_that_it_was_parked_for() {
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
