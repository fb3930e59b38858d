//! Lists and sets that are longer than Redis keeps.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::prelude::*;

#[tokio::test]
async fn a_list_past_its_cap_stays_exact_through_changes_flushes_and_expiry() {
    let site = Site::start().await;
    let posted = game_with_comments(&site, 2_600).await;
    let (hot, ada, users) = (comments("g", CommentOrder::Hot), site.user("ada"), crowd(&site, 3));
    let mut likes: HashMap<i64, [bool; 3]> = posted.iter().map(|&id| (id, [false; 3])).collect();
    let mut rng = StdRng::seed_from_u64(1);

    for aging in
        [Aging::Flushed, Aging::None, Aging::Expired, Aging::Flushed, Aging::Wiped, Aging::None]
    {
        site.age_to(aging).await;
        site.page(hot.paged(100, "", rng.random_range(1..15))).await;
        let changed: Vec<_> =
            posted.sample(&mut rng, 500).filter(|id| likes.contains_key(id)).collect();
        let (deleted, toggled) = changed.split_at(60);
        join_all(deleted.iter().map(|&&id| ada.call(delete_comment("g", id)))).await;
        likes.retain(|id, _| !deleted.contains(&id));
        join_all(toggled.iter().map(|&&id| {
            let user = rng.random_range(0..3);
            let liked = &mut likes.get_mut(&id).unwrap()[user];
            *liked = !*liked;
            users[user].call(like("g", id, *liked))
        }))
        .await;

        let mut expected: Vec<_> = likes.keys().copied().collect();
        expected
            .sort_by_key(|id| (-likes[id].iter().map(|&liked| i64::from(liked)).sum::<i64>(), -id));
        for page in [21, 1, 11, 10] {
            let found = site.page(hot.paged(100, "", page)).await;
            assert_eq!(
                ids!(found),
                expected.chunks(100).nth(usize::try_from(page).unwrap() - 1).unwrap()
            );
        }
        assert_eq!(ids!(site.scroll(hot.clone(), 97).await), expected);
    }
    site.verify().await;
}

#[tokio::test]
async fn redis_keeps_only_the_top_of_a_flushed_list() {
    let site = Site::start().await;
    let posted = game_with_comments(&site, 3_000).await;
    let lengths = async || site.stores.redis.survey(":comments_new:", "ZCARD").await[0].1;
    site.page(comments("g", CommentOrder::New)).await;
    assert_eq!(lengths().await, 3_001, "its members and its header");
    site.flush().await;
    assert_eq!(lengths().await, 1_001);

    site.stores.redis.expire().await;
    assert_eq!(ids!(site.scroll(comments("g", CommentOrder::New), 100).await), reversed(&posted));
    assert!(lengths().await <= 1_200);
    assert!(site.stores.redis.survey(":comment:", "TTL").await.len() <= 1_200);
}

#[tokio::test]
async fn a_page_is_full_when_hundreds_of_unflushed_deletes_lie_above_it() {
    let site = Site::start().await;
    let (ranked, ada) = (reversed(&game_with_comments(&site, 700).await), site.user("ada"));
    site.age_to(Aging::Expired).await;
    in_turn(ranked[3..650].iter().map(|&id| ada.call(delete_comment("g", id)))).await;
    let expected = [&ranked[..3], &ranked[650..]].concat();
    assert_eq!(ids!(site.scroll(comments("g", CommentOrder::New), 10).await), expected);
}

#[tokio::test]
async fn a_miss_on_a_much_liked_comment_loads_a_stretch_of_its_likes_and_not_all() {
    let site = Site::start().await;
    let (id, users) = (game_with_comments(&site, 1).await[0], crowd(&site, 1_000));
    in_turn(users.iter().map(|user| user.call(like("g", id, true)))).await;
    site.age_to(Aging::Expired).await;

    assert_eq!(users[999].call(like("g", id, false)).await.like_count, 999);
    assert!(site.stores.redis.survey(":likes:", "HLEN").await[0].1 < 300);
    assert!(!site.user("stranger").comment("g", id).await.my_like);
    for (n, user) in users.iter().enumerate().rev() {
        assert_eq!(user.comment("g", id).await.my_like, n != 999);
    }

    site.stores.to_postgres.take_statements();
    assert_eq!(site.user("another").call(like("g", id, true)).await.like_count, 1_000);
    assert_eq!(site.stores.to_postgres.take_statements(), [""; 0], "by now the set is complete");
}
