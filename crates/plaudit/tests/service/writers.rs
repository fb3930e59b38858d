//! Several processes that write to one partition, and batches that hold writes of many kinds.

use crate::prelude::*;

#[tokio::test]
async fn replicas_that_all_write_without_pause_each_get_their_turn() {
    let site = Site::start().await;
    let id = site.user("ada").post(article("A", &["rust"])).await;
    let replicas = join_all((0..4).map(|_| site.stores.replica())).await;
    let voters = (0..32).map(async |voter| {
        let mut seen = Vec::new();
        for n in 0..10 {
            let user = replicas[voter % 4].user(&format!("user-{voter}-{n}"));
            seen.push(user.call(vote(id, Vote::Up)).await.votes);
        }
        seen
    });
    let mut seen = join_all(voters).await.concat();
    seen.sort_unstable();
    assert_eq!(seen, (2..=321).collect::<Vec<_>>());
    site.verify().await;
}

#[tokio::test]
async fn a_write_sees_what_another_replica_did_to_a_record_that_it_keeps() {
    let site = Site::start().await;
    let other = site.stores.replica().await;
    site.admin().call(game("g")).await;
    for (views, through_other) in (1..).zip([false, false, false, true].repeat(5)) {
        let user = if through_other { other.user("ada") } else { site.user("ada") };
        assert_eq!(user.call(view("g", 1)).await.popularity, views);
    }
}

#[tokio::test]
async fn a_refused_write_leaves_no_trace_in_its_batch() {
    let site = Site::start().await;
    let (ada, link) = (site.user("ada"), "https://news.example/once");
    let post = |n: i32| {
        let mut post = article("A", &["rust"]);
        post.link = if n % 2 == 0 { link.into() } else { format!("{link}/{n}") };
        ada.try_call(post)
    };
    let posted = join_all((0..40).map(post)).await.into_iter().flatten();
    let mut ids: Vec<_> = posted.map(|reply| reply.article.unwrap().id).collect();
    ids.sort_unstable();
    assert_eq!(ids, (1..=21).collect::<Vec<_>>());
    assert_eq!(site.call(ranking("rust", ArticleOrder::New)).await.total_size, 21);
    site.verify().await;
}
