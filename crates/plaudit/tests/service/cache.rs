//! What Redis keeps, and what Postgres is asked.

use crate::prelude::*;

#[tokio::test]
async fn warm_reads_votes_comments_and_likes_send_postgres_nothing() {
    let site = Site::start().await;
    let liked = game_with_comments(&site, 80).await;
    let ada = site.user("ada");
    let voted = join_all((0..80).map(|_| ada.post(article("A", &["rust"])))).await;
    let read_pages = async |user: &Client| {
        user.page(front_page()).await;
        user.page(ranking("rust", ArticleOrder::Score)).await;
        user.page(comments("g", CommentOrder::Hot)).await;
    };
    read_pages(&ada).await;
    site.flush().await;

    site.stores.to_postgres.take_statements();
    for (n, user) in crowd(&site, 1_000).iter().enumerate() {
        read_pages(user).await;
        user.call(vote(voted[n % 80], Vote::Up)).await;
        user.say(if n % 4 == 0 { reply("g", liked[n % 80]) } else { review("g", 4) }).await;
        user.call(like("g", liked[n % 80], true)).await;
    }
    assert_eq!(site.stores.to_postgres.take_statements(), [""; 0]);
    assert_eq!(site.status().await.backlog, 3_000);
}

#[tokio::test]
async fn the_first_visit_loads_the_top_fifty_and_deeper_pages_come_from_postgres() {
    let site = Site::start().await;
    let ranked = reversed(&game_with_comments(&site, 200).await);
    site.age_to(Aging::Expired).await;
    let statements_for = async |page: i32| {
        site.stores.to_postgres.take_statements();
        let found = site.page(comments("g", CommentOrder::Hot).paged(10, "", page)).await;
        assert_eq!(ids!(found), ranked.chunks(10).nth(usize::try_from(page).unwrap() - 1).unwrap());
        site.stores.to_postgres.take_statements().len()
    };
    assert_eq!(statements_for(1).await, 3, "the game, the ranks and the comments");
    for page in 2..=5 {
        assert_eq!(statements_for(page).await, 0);
    }
    assert_eq!(statements_for(6).await, 2);
}

#[tokio::test]
async fn a_thousand_calls_for_a_cold_game_or_an_unknown_one_cause_one_load() {
    let site = Site::start().await;
    site.admin().call(game("cold")).await;
    site.age_to(Aging::Expired).await;
    for (id, found) in [("cold", 1_000), ("unknown", 0)] {
        site.stores.to_postgres.take_statements();
        let outcomes = join_all((0..1_000).map(|_| site.try_call(get_game(id)))).await;
        assert_eq!(outcomes.iter().flatten().count(), found);
        assert!(
            outcomes
                .into_iter()
                .filter_map(Result::err)
                .all(|status| status.code() == Code::NotFound)
        );
        assert_eq!(site.stores.to_postgres.take_statements().len(), 1);
    }
    site.admin().call(game("unknown")).await;
    assert_eq!(site.game("unknown").await.title, "A game");
}

#[tokio::test]
async fn a_like_that_was_flushed_and_expired_is_withdrawn_once() {
    let site = Site::start().await;
    let (id, users) = (game_with_comments(&site, 1).await[0], crowd(&site, 2));
    join_all(users.iter().map(|user| user.call(like("g", id, true)))).await;
    site.age_to(Aging::Expired).await;
    for _ in 0..2 {
        assert_eq!(users[0].call(like("g", id, false)).await.like_count, 1);
    }
}

#[tokio::test]
async fn unflushed_changes_cannot_expire_and_flushed_ones_all_do() {
    let site =
        Site::with(Options { cache_ttl: Duration::from_millis(200), ..Options::default() }).await;
    let (id, bob) = (game_with_comments(&site, 1).await[0], site.user("bob"));
    site.user("ada").post(article("A", &["rust"])).await;
    site.flush().await;
    bob.call(like("g", id, true)).await;
    site.stores.redis.expire().await;
    let read = bob.comment("g", id).await;
    assert_eq!((read.like_count, read.my_like), (1, true));

    site.flush().await;
    eventually("only the partitions' own keys are left", async || {
        let keys = site.stores.redis.survey("", "TTL").await;
        keys.iter().all(|(key, _)| key.ends_with(":head:") || key.ends_with(":journal:"))
    })
    .await;
    assert_eq!(bob.comment("g", id).await, read);
}

#[tokio::test]
async fn data_stays_longer_while_it_is_being_read() {
    let site =
        Site::with(Options { cache_ttl: Duration::from_secs(20), ..Options::default() }).await;
    let (id, bob) = (game_with_comments(&site, 60).await[59], site.user("bob"));
    bob.call(like("g", id, true)).await;
    site.flush().await;
    bob.page(comments("g", CommentOrder::Hot)).await;
    bob.page(comments("g", CommentOrder::New)).await;
    let list = || site.stores.redis.survey(":comments_new:", "TTL");
    assert_eq!(list().await.len(), 1);
    eventually("the list that was read just once expires", async || {
        bob.page(comments("g", CommentOrder::Hot)).await;
        list().await.is_empty()
    })
    .await;

    site.stores.to_postgres.take_statements();
    site.user("eve").call(like("g", id, true)).await;
    assert_eq!(bob.page(comments("g", CommentOrder::Hot)).await[0].like_count, 2);
    assert_eq!(site.stores.to_postgres.take_statements(), [""; 0]);
}

/// Has one replica's load stall once Postgres has answered `query`, while `change` is made through
/// another replica, flushed and expired. Then it lets the stale rows arrive.
async fn with_stalled_load(
    site: &Site,
    query: &str,
    read: impl AsyncFnOnce(&Client),
    change: impl Future,
) {
    site.age_to(Aging::Expired).await;
    let slow = site.stores.replica().await;
    let trap = site.stores.to_postgres.trap_reply(query);
    tokio::join!(read(&slow), async {
        trap.sprung().await;
        change.await;
        site.age_to(Aging::Expired).await;
        trap.release();
    });
}

#[tokio::test]
async fn a_stalled_load_installs_no_stale_record() {
    let site = Site::start().await;
    let id = site.user("ada").post(article("A", &[])).await;
    let (bob, read) = (site.user("bob"), async |slow: &Client| drop(slow.article(id).await));
    with_stalled_load(&site, "FROM articles", read, bob.call(vote(id, Vote::Up))).await;
    assert_eq!(site.article(id).await.votes, 2);
}

#[tokio::test]
async fn a_stalled_load_installs_no_stale_mark() {
    let site = Site::start().await;
    let id = site.user("ada").post(article("A", &[])).await;
    let (bob, read) =
        (site.user("bob"), async |slow: &Client| drop(slow.user("bob").article(id).await));
    with_stalled_load(&site, "FROM article_votes", read, bob.call(vote(id, Vote::Up))).await;
    assert_eq!(bob.call(vote(id, Vote::Up)).await.votes, 2);
}

#[tokio::test]
async fn a_stalled_load_installs_no_stale_ranks() {
    let site = Site::start().await;
    let (posted, bob) = (game_with_comments(&site, 3).await, site.user("bob"));
    let read = async |slow: &Client| drop(slow.page(comments("g", CommentOrder::Hot)).await);
    with_stalled_load(&site, "ORDER BY heat", read, bob.call(like("g", posted[0], true))).await;
    assert_eq!(
        ids!(site.page(comments("g", CommentOrder::Hot)).await),
        [posted[0], posted[2], posted[1]]
    );
}
