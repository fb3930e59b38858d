//! Paging.

use prost::Message;

use crate::prelude::*;

#[tokio::test]
async fn equal_scores_list_each_article_once_with_the_highest_id_first() {
    at_every_age(async |site| {
        let ada = site.user("ada");
        let mut posted = join_all((0..60).map(|_| ada.post(article("A", &[])))).await;
        posted.sort_unstable();
        site.age().await;
        assert_eq!(ids!(site.scroll(ranking("", ArticleOrder::Top), 7).await), reversed(&posted));
        site.rewrite("UPDATE articles SET score = 1").await;
        assert_eq!(ids!(site.scroll(front_page(), 25).await), reversed(&posted));
    })
    .await;
}

#[tokio::test]
async fn a_token_goes_on_where_it_left_off_whatever_was_posted_or_deleted() {
    at_every_age(async |site| {
        let posted = reversed(&game_with_comments(site, 25).await);
        let (ada, latest) = (site.user("ada"), comments("g", CommentOrder::New));
        site.age().await;
        let first = site.call(latest.clone()).await;
        join_all((0..5).map(|_| ada.say(comment("g", "More")))).await;
        ada.call(delete_comment("g", posted[9])).await;

        site.age().await;
        let second = site.call(latest.paged(0, &first.next_page_token, 0)).await;
        assert_eq!(second.total_size, 29);
        assert_eq!([ids!(first.comments), ids!(second.comments)].concat(), posted[..20]);
    })
    .await;
}

#[tokio::test]
async fn a_pinned_comment_is_first_on_page_one_and_on_no_other() {
    at_every_age(async |site| {
        let posted = game_with_comments(site, 30).await;
        site.age().await;
        assert!(site.moderator().call(pin("g", posted[0], true)).await.comment.unwrap().pinned);
        site.age().await;
        let expected = [vec![posted[0]], reversed(&posted[1..])].concat();
        assert_eq!(ids!(site.scroll(comments("g", CommentOrder::Hot), 10).await), expected);
        assert_eq!(
            ids!(site.scroll(comments("g", CommentOrder::New), 10).await),
            reversed(&posted)
        );
    })
    .await;
}

#[tokio::test]
async fn a_cold_comment_rises_to_the_top_at_once_and_sinks_to_its_true_place() {
    at_every_age(async |site| {
        let ranked = reversed(&game_with_comments(site, 200).await);
        let (hot, bob) = (comments("g", CommentOrder::Hot), site.user("bob"));
        site.age_to(Aging::Expired).await;
        assert_eq!(ids!(site.page(hot.clone()).await), ranked[..10]);

        bob.call(like("g", ranked[179], true)).await;
        site.age().await;
        let risen = [&ranked[179..180], &ranked[..179], &ranked[180..]].concat();
        assert_eq!(ids!(site.page(hot.clone()).await), risen[..10]);
        assert_eq!(ids!(site.scroll(hot.clone(), 30).await), risen);

        site.age_to(Aging::Expired).await;
        assert_eq!(ids!(site.page(hot.clone()).await), risen[..10]);
        bob.call(like("g", ranked[179], false)).await;
        site.age().await;
        assert_eq!(ids!(site.page(hot.paged(10, "", 18)).await), ranked[170..180]);
        assert_eq!(ids!(site.scroll(hot, 30).await), ranked);
    })
    .await;
}

#[tokio::test]
async fn paging_fields_are_checked() {
    let site = Site::start().await;
    game_with_comments(&site, 120).await;
    site.admin().call(game("other")).await;
    let hot = comments("g", CommentOrder::Hot);
    assert_eq!(site.page(hot.clone()).await.len(), 10);
    assert_eq!(site.page(hot.paged(i32::MAX, "", 0)).await.len(), 100);
    let last = site.call(hot.paged(100, "", 100)).await;
    assert_eq!((last.comments.len(), &*last.next_page_token, last.total_size), (0, "", 120));

    let token = &site.call(hot.clone()).await.next_page_token;
    for (request, field) in [
        (hot.paged(-1, "", 0), "page_size"),
        (hot.paged(0, "", -1), "page"),
        (hot.paged(100, "", 101), "page"),
        (hot.paged(100, "", i32::MAX), "page"),
        (hot.paged(0, token, 2), "page"),
        (hot.paged(0, "nonsense", 0), "page_token"),
        (hot.paged(0, &token[1..], 0), "page_token"),
        (comments("g", CommentOrder::New).paged(0, token, 0), "page_token"),
        (comments("other", CommentOrder::Hot).paged(0, token, 0), "page_token"),
    ] {
        assert_eq!(site.refused(request).await, Refused::invalid(field));
    }
    assert_eq!(site.refused(front_page().paged(0, token, 0)).await, Refused::invalid("page_token"));
}

#[tokio::test]
async fn the_largest_page_fits_in_what_clients_accept() {
    let site = Site::start().await;
    let id = "📺".repeat(128);
    site.admin().call(game(&id)).await;
    let user = site.with_claims(&id, |claims| claims.title = Some("📺".repeat(64)));
    let top = user.say(comment(&id, "Top")).await;
    let long = v1::PostCommentRequest { text: "📺".repeat(10_000), ..reply(&id, top) };
    for _ in 0..101 {
        let answer = user.say(long.clone()).await;
        user.call(like(&id, answer, true)).await;
    }
    for aging in [Aging::None, Aging::Wiped] {
        site.age_to(aging).await;
        let page = user.call(replies(&id, top).paged(100, "", 0)).await;
        assert_eq!(page.comments.len(), 100);
        // What is left is for IDs and counts of any size.
        assert!(page.encoded_len() + 100 * 40 < 4 << 20, "{}", page.encoded_len());
    }
}

#[tokio::test]
async fn a_scroll_goes_on_when_a_member_sinks_while_its_page_is_being_merged() {
    let site = Site::start().await;
    let (ranked, bob) = (reversed(&game_with_comments(&site, 120).await), site.user("bob"));
    join_all(ranked[..51].iter().map(|&id| bob.call(like("g", id, true)))).await;
    site.age_to(Aging::Expired).await;
    let hot = comments("g", CommentOrder::Hot);
    site.page(hot.clone()).await;

    let trap = site.stores.to_postgres.trap_reply("ORDER BY heat");
    let (page, ()) = tokio::join!(site.call(hot.paged(60, "", 0)), async {
        trap.sprung().await;
        bob.call(like("g", ranked[0], false)).await;
        trap.release();
    });
    let rest = site.page(hot.paged(100, &page.next_page_token, 0)).await;
    assert_eq!([ids!(page.comments), ids!(rest)].concat(), ranked);
}
