//! Exporting and erasing a user.

use crate::prelude::*;

/// Their ID and every word of theirs has this in it. It is too long to occur in a packed number.
const LEAVER: &str = "zqxjkv";

struct Story {
    /// Bob's article and top-level comment.
    article: i64,
    top: i64,
    /// Bob's answer to the leaver in his own thread, and in the leaver's.
    answers: [i64; 2],
}

async fn tell(site: &Site) -> Story {
    let (leaver, bob) = (
        site.with_claims("zqxjkv-user", |claims| claims.title = Some("zqxjkv badge".into())),
        site.user("bob"),
    );
    let words = |request| v1::PostCommentRequest {
        text: "zqxjkv words".into(),
        request_id: format!("{request:?}").len().to_string(),
        ..request
    };
    for id in ["g", "h"] {
        site.admin().call(game(id)).await;
        leaver.call(shelve(id, Shelf::Downloaded, true)).await;
    }
    let (bobs, top) = (bob.post(article("Stays", &["rust"])).await, bob.say(review("g", 2)).await);
    let gone = bob.post(article("Deleted", &[])).await;
    for id in [bobs, gone] {
        leaver.call(vote(id, Vote::Down)).await;
    }
    bob.call(v1::DeleteArticleRequest { article_id: gone }).await;
    for n in 0..2 {
        let (link, text) = (format!("https://zqxjkv.example/{n}"), "zqxjkv text".into());
        let id = leaver
            .post(v1::PostArticleRequest {
                link,
                text,
                ..article("zqxjkv title", &["rust", "zqxjkv group"])
            })
            .await;
        bob.call(vote(id, Vote::Up)).await;
        if n == 1 {
            leaver.call(v1::DeleteArticleRequest { article_id: id }).await;
        }
    }
    site.age().await;

    leaver.call(like("g", top, true)).await;
    let (answer, own) =
        (leaver.say(words(reply("g", top))).await, leaver.say(words(review("g", 5))).await);
    site.moderator().call(pin("g", own, true)).await;
    leaver.say(v1::PostCommentRequest { text: "zqxjkv again".into(), ..reply("g", own) }).await;
    let deleted = leaver.say(words(comment("h", ""))).await;
    bob.say(reply("h", deleted)).await;
    leaver.call(delete_comment("h", deleted)).await;
    let answers = [bob.say(reply("g", answer)).await, bob.say(reply("g", own)).await];
    site.age().await;
    leaver.page(front_page()).await;
    leaver.page(comments("g", CommentOrder::Hot)).await;
    leaver.profile().await;
    Story { article: bobs, top, answers }
}

#[tokio::test]
async fn after_an_erase_nothing_of_the_user_is_left_and_every_count_is_right() {
    at_every_age(async |site| {
        let story = tell(site).await;
        let leaver = site.user("zqxjkv-user");
        assert!(leaver.call(v1::EraseAccountRequest::default()).await.record_count > 0);
        assert_eq!(site.stores.postgres.mentions(LEAVER).await, [""; 0]);
        assert_eq!(site.stores.redis.mentions(LEAVER).await, [""; 0]);

        let listed = site.scroll(front_page(), 25).await;
        assert_eq!(
            (ids!(&listed), listed[0].upvotes, listed[0].downvotes),
            (vec![story.article], 1, 0)
        );
        assert_eq!(
            site.scroll(v1::ListGroupsRequest::default(), 25).await,
            [v1::Group { name: "rust".into(), article_count: 1 }]
        );
        let listed = site.scroll(comments("g", CommentOrder::Hot), 10).await;
        assert_eq!(
            (ids!(&listed), listed[0].like_count, listed[0].reply_count),
            (vec![story.top], 0, 1)
        );
        let kept = site.comment("g", story.answers[0]).await;
        assert_eq!((&*kept.text, &*kept.author, &*kept.reply_to), ("A reply", "bob", ""));
        assert_eq!(site.refused(get_comment("g", story.answers[1])).await, no_comment());
        let game = site.game("g").await;
        assert_eq!((game.download_count, game.rating.unwrap().average), (0, Some(2.0)));
        site.verify().await;

        assert_eq!(leaver.call(v1::EraseAccountRequest::default()).await.record_count, 0);
        leaver.call(shelve("g", Shelf::Downloaded, true)).await;
        assert_eq!(
            leaver.profile().await,
            v1::GetProfileResponse { downloaded_count: 1, ..Default::default() }
        );
        site.verify().await;
    })
    .await;
}

#[tokio::test]
async fn an_export_has_all_of_the_users_records_flushed_or_not_and_nobody_elses() {
    let site = Site::start().await;
    tell(&site).await;
    let mut stream =
        site.user("zqxjkv-user").watch(v1::ExportAccountRequest::default()).await.unwrap();
    let mut lines = Vec::new();
    while let Some(v1::ExportAccountResponse { kind, json }) = stream.message().await.unwrap() {
        lines.push(format!(r#"{{"kind":"{kind}","record":{json}}}"#));
    }
    assert_eq!(
        site.stores
            .run(PLAUDIT, "user export zqxjkv-user")
            .await
            .unwrap()
            .lines()
            .collect::<Vec<_>>(),
        lines
    );

    let records: Vec<serde_json::Value> =
        lines.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    let count = |kind: &str| records.iter().filter(|record| record["kind"] == kind).count();
    let kinds =
        ["articles", "article_votes", "comments", "comment_likes", "shelves", "replies_received"];
    assert_eq!(kinds.map(count), [2, 4, 4, 1, 2, 4]);
    assert!(lines.iter().all(|line| !line.contains("A reply") && !line.contains("Stays")));
}

#[tokio::test]
async fn an_erase_blocks_only_that_users_writes_and_an_interrupted_one_can_be_finished() {
    let site = Site::start().await;
    let (story, leaver) = (tell(&site).await, site.user("zqxjkv-user"));
    let trap = site.stores.to_postgres.trap_request("FROM article_votes WHERE user_id");
    let (interrupted, ()) =
        tokio::join!(site.stores.run(PLAUDIT, "user erase zqxjkv-user"), async {
            trap.sprung().await;
            let blocked = Refused::new(Code::FailedPrecondition, "ACCOUNT_BEING_ERASED");
            assert_eq!(leaver.refused(vote(story.article, Vote::Up)).await, blocked);
            assert_eq!(leaver.refused(comment("h", "zqxjkv late")).await, blocked);
            site.user("eve").call(like("g", story.top, true)).await;
            trap.sever();
        });
    assert!(interrupted.is_err());
    site.verify().await;

    assert!(
        site.stores
            .run(PLAUDIT, "user erase zqxjkv-user")
            .await
            .unwrap()
            .starts_with("Records erased: ")
    );
    assert_eq!(site.stores.postgres.mentions(LEAVER).await, [""; 0]);
    assert_eq!(site.stores.redis.mentions(LEAVER).await, [""; 0]);
    assert_eq!(site.comment("g", story.top).await.like_count, 1);
}

#[tokio::test]
async fn an_erased_group_is_not_left_as_the_floor_of_the_directory() {
    let site = Site::start().await;
    let leaver = site.user("zqxjkv-user");
    site.user("bob").post(article("Stays", &["zz"])).await;
    for post in 0..3 {
        let groups: Vec<_> = (0..20).map(|n| format!("zqxjkv-{post}-{n}")).collect();
        leaver.post(article("A", &groups.iter().map(String::as_str).collect::<Vec<_>>())).await;
    }
    site.age_to(Aging::Wiped).await;
    site.page(v1::ListGroupsRequest::default()).await;
    site.stores.run(PLAUDIT, "user erase zqxjkv-user").await.unwrap();
    assert_eq!(site.stores.redis.mentions(LEAVER).await, [""; 0]);
}

#[tokio::test]
async fn an_erase_that_cannot_begin_does_not_lock_the_user_out() {
    let site = Site::start().await;
    site.sql("ALTER TABLE articles ADD CONSTRAINT strict CHECK (title <> 'Rude')").await;
    site.user("bob").post(article("Rude", &[])).await;
    let refusal = site.stores.run(PLAUDIT, "user erase ada").await.unwrap_err();
    assert!(refusal.contains("set_aside"), "{refusal}");
    assert!(site.user("ada").post(article("Kind", &[])).await > 0);
}

#[tokio::test]
async fn an_erase_leaves_no_length_of_a_list_even_if_that_was_wrong() {
    let site = Site::start().await;
    site.sql("INSERT INTO list_sizes VALUES (0, 'tried:zqxjkv-user', 1), (0, 'tried:bob', 1)")
        .await;
    site.stores.run(PLAUDIT, "user erase zqxjkv-user").await.unwrap();
    assert_eq!(site.sql("SELECT list FROM list_sizes").await, ["tried:bob"]);
}
