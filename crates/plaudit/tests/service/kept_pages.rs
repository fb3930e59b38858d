//! Pages that a process keeps, and how it learns that they have changed.

use crate::prelude::*;

async fn list_reads(site: &Site) -> String {
    let stats = site.stores.redis.run::<String>(0, &["INFO", "commandstats"]).await;
    stats.lines().find(|line| line.starts_with("cmdstat_zrange:")).unwrap().to_owned()
}

#[tokio::test]
async fn a_page_is_not_read_again_for_writes_to_other_lists() {
    let site = Site::with(Options::single()).await;
    let (ada, bob) = (site.user("ada"), site.user("bob"));
    let (listed, other) =
        (ada.post(article("A", &["rust"])).await, ada.post(article("B", &["go"])).await);
    let page = async || bob.page(ranking("rust", ArticleOrder::New)).await.remove(0);
    page().await;
    page().await;

    let before = list_reads(&site).await;
    bob.call(vote(other, Vote::Up)).await;
    assert_eq!(page().await.my_vote(), Vote::None);
    assert_eq!(list_reads(&site).await, before);

    // This vote does not move the article in that list.
    bob.call(vote(listed, Vote::Up)).await;
    let seen = page().await;
    assert_eq!((seen.votes, seen.my_vote()), (2, Vote::Up));
}

#[tokio::test]
async fn a_change_is_seen_however_many_writes_or_flushes_follow_it() {
    let site = Site::start().await;
    let (id, writer) = (game_with_comments(&site, 1).await[0], site.stores.replica().await);
    site.admin().call(game("other")).await;
    let likes = async || site.page(comments("g", CommentOrder::New)).await[0].like_count;
    for (count, (views, flushed)) in
        (0..).zip([(0, false), (900, false), (1_100, false), (1, true)])
    {
        assert_eq!((likes().await, likes().await), (count, count));
        let user = writer.user(&format!("user-{count}"));
        user.call(like("g", id, true)).await;
        if flushed {
            site.flush().await;
        }
        in_turn((0..views).map(|_| user.call(view("other", 1)))).await;
    }
    assert_eq!(likes().await, 4);
}

#[tokio::test]
async fn readers_see_their_own_likes_while_a_set_outgrows_what_a_page_keeps() {
    let site = Site::start().await;
    let (id, users) = (game_with_comments(&site, 1).await[0], crowd(&site, 70));
    let likes_it =
        async |user: &Client| user.page(comments("g", CommentOrder::Hot)).await[0].my_like;
    for (n, user) in users.iter().enumerate() {
        assert!(!likes_it(user).await);
        user.call(like("g", id, true)).await;
        let seen = join_all(users.iter().map(likes_it)).await;
        assert_eq!(seen, (0..users.len()).map(|other| other <= n).collect::<Vec<_>>());
    }
}
