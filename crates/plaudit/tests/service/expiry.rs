//! The four ways in which a missing key gets read as "empty". Here keys expire by Redis's own clock.

use tokio_util::sync::CancellationToken;

use crate::prelude::*;

async fn site_with_short_ttl() -> Site {
    Site::with(Options { cache_ttl: Duration::from_millis(100), ..Options::default() }).await
}

/// Flushes, and waits until Redis has expired all that it may.
async fn expire(site: &Site) {
    site.flush().await;
    eventually("everything expires", async || {
        site.stores.redis.survey("", "PTTL").await.iter().all(|(_, ttl)| *ttl == -1)
    })
    .await;
}

/// Runs `step` 40 times, while flushes release keys without pause. The pauses between steps lie on
/// both sides of the TTL, so keys expire just before, during and just after them.
async fn racing_expiry(site: &Site, step: impl AsyncFn(i32)) {
    let done = CancellationToken::new();
    let flushes = async {
        while !done.is_cancelled() {
            site.flush().await;
        }
    };
    let steps = async {
        for n in 0..40 {
            step(n).await;
            tokio::time::sleep(Duration::from_millis(85 + u64::from(n.unsigned_abs()))).await;
        }
        done.cancel();
    };
    tokio::join!(flushes, steps);
}

async fn recommend(site: &Site, count: i32) -> Vec<String> {
    let admin = site.admin();
    let id = |n| format!("game-{n}");
    let upsert = |n| v1::UpsertGameRequest { recommend_weight: Some(1_000 - n), ..game(&id(n)) };
    join_all((0..count).map(|n| admin.call(upsert(n)))).await;
    (0..count).map(id).collect()
}

#[tokio::test]
async fn an_expired_shelf_is_not_recreated_with_one_entry() {
    let site = site_with_short_ttl().await;
    let (games, ada) = (recommend(&site, 71).await, site.user("ada"));
    for id in &games[..30] {
        ada.call(shelve(id, Shelf::Downloaded, true)).await;
    }
    let add_and_check = async |added: usize| {
        ada.call(shelve(&games[added], Shelf::Downloaded, true)).await;
        assert_eq!(
            ids!(ada.scroll(shelf(Shelf::Downloaded), 20).await),
            reversed(&games[..=added])
        );
        assert_eq!(usize::try_from(ada.profile().await.downloaded_count), Ok(added + 1));
    };
    expire(&site).await;
    add_and_check(30).await;
    racing_expiry(&site, async |n| add_and_check(31 + usize::try_from(n).unwrap()).await).await;
}

#[tokio::test]
async fn an_expired_counter_is_not_recreated_from_zero() {
    let site = site_with_short_ttl().await;
    site.admin().call(game("g")).await;
    site.admin().call(view("g", 3_000_000)).await;
    let users = crowd(&site, 100);
    let view_and_check = async |expected: i64| {
        join_all(users.iter().map(|user| user.call(view("g", 1)))).await;
        assert_eq!(site.game("g").await.popularity, expected);
    };
    expire(&site).await;
    view_and_check(3_000_100).await;
    racing_expiry(&site, async |n| view_and_check(3_000_200 + 100 * i64::from(n)).await).await;
}

#[tokio::test]
async fn page_fourteen_follows_page_thirteen_after_the_list_has_expired() {
    let site = site_with_short_ttl().await;
    let (games, recommended) = (recommend(&site, 200).await, chart(GameOrder::Recommended));
    let token = site.call(recommended.paged(10, "", 13)).await.next_page_token;
    let pages = [recommended.paged(10, &token, 0), recommended.paged(10, "", 14)];
    for page in &pages {
        expire(&site).await;
        // A write makes sure that the page comes from the stores and not from the process.
        site.admin().call(view(&games[0], 1)).await;
        assert_eq!(ids!(site.page(page.clone()).await), games[130..140]);
    }

    let admin = site.admin();
    racing_expiry(&site, async |n| {
        let reweigh = v1::UpsertGameRequest {
            recommend_weight: Some(2_000 + n),
            ..game(&format!("game-{n}"))
        };
        let (_, found) =
            tokio::join!(admin.call(reweigh), join_all(pages.clone().map(|page| site.page(page))));
        for page in found {
            assert_eq!(ids!(page), games[130..140]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_comment_with_no_likes_does_not_send_each_reader_to_postgres() {
    let site = site_with_short_ttl().await;
    let (id, users) = (game_with_comments(&site, 1).await[0], crowd(&site, 1_000));
    expire(&site).await;
    site.stores.to_postgres.take_statements();
    let seen = join_all(users.iter().map(|user| user.comment("g", id))).await;
    assert!(seen.iter().all(|comment| !comment.my_like));
    let statements = site.stores.to_postgres.take_statements();
    assert!(statements.iter().all(|sql| !sql.contains("comment_likes")), "{statements:?}");

    let liker = site.user("liker");
    racing_expiry(&site, async |n| {
        let readers = join_all(users[..20].iter().map(|user| user.comment("g", id)));
        let (liked, seen) = tokio::join!(liker.call(like("g", id, n % 2 == 0)), readers);
        assert_eq!(liked.like_count, i64::from(n % 2 == 0));
        assert!(seen.iter().all(|comment| !comment.my_like));
    })
    .await;
}

#[tokio::test]
async fn a_thousand_readers_of_a_cold_comment_with_no_likes_cause_one_query() {
    let site = Site::start().await;
    let id = game_with_comments(&site, 1).await[0];
    site.age_to(Aging::Expired).await;
    site.stores.to_postgres.take_statements();
    let seen = join_all(crowd(&site, 1_000).iter().map(|user| user.comment("g", id))).await;
    assert!(seen.iter().all(|comment| !comment.my_like));
    assert_eq!(site.stores.to_postgres.take_statements().len(), 1);
}

/// A site whose keys expire within any one round trip to Redis.
async fn site_with_the_shortest_ttl() -> Site {
    let site =
        Site::with(Options { cache_ttl: Duration::from_millis(10), ..Options::single() }).await;
    site.stores.to_redis.set_delay(Duration::from_millis(20));
    site
}

#[tokio::test]
async fn what_is_loaded_for_a_write_is_still_there_when_it_runs() {
    let site = site_with_the_shortest_ttl().await;
    let (id, bob) = (game_with_comments(&site, 1).await[0], site.user("bob"));
    expire(&site).await;
    assert_eq!(bob.call(like("g", id, true)).await.like_count, 1);
    assert_eq!(bob.call(shelve("g", Shelf::Tried, true)).await.game.unwrap().trial_count, 1);
}

#[tokio::test]
async fn a_list_that_catches_up_in_steps_does_not_expire_between_them() {
    let site = site_with_the_shortest_ttl().await;
    let ids = game_with_comments(&site, 1_500).await;
    let newest = site.page(comments("g", CommentOrder::New).paged(10, "", 0)).await;
    assert_eq!(ids!(newest), reversed(&ids[1_490..]));
}
