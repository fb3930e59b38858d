//! Counts and ranks.

use crate::prelude::*;

#[tokio::test]
async fn a_user_has_one_vote_and_each_moves_the_score_by_432() {
    at_every_age(async |site| {
        let posted = site.user("ada").call(article("A", &[])).await.article.unwrap();
        let second = posted.create_time.unwrap().seconds;
        assert_eq!((posted.votes, posted.score, posted.my_vote()), (1, second + 432, Vote::Up));

        let bob = site.user("bob");
        for (cast, votes) in [(Vote::Up, 2), (Vote::Up, 2), (Vote::Down, 0), (Vote::None, 1)] {
            site.age().await;
            let voted = bob.call(vote(posted.id, cast)).await;
            assert_eq!(
                (voted.votes, voted.score, voted.my_vote()),
                (votes, second + 432 * votes, cast)
            );
            site.age().await;
            let read = bob.article(posted.id).await;
            assert_eq!((read.votes, read.score, read.my_vote()), (votes, voted.score, cast));
        }
    })
    .await;
}

#[tokio::test]
async fn one_of_fifty_mixed_votes_through_two_replicas_stands() {
    at_every_age(async |site| {
        let id = site.user("ada").post(article("A", &[])).await;
        let mut other = site.stores.replica().await;
        let bobs = [site.user("bob"), other.user("bob")];
        site.age().await;
        let casts = [Vote::Up, Vote::Down, Vote::None];
        join_all((0..50).map(|n| bobs[n % 2].call(vote(id, casts[n % 3])))).await;

        site.age().await;
        let read = bobs[1].article(id).await;
        let expected =
            (1 + i64::from(read.my_vote() == Vote::Up), i64::from(read.my_vote() == Vote::Down));
        assert_eq!((read.upvotes, read.downvotes), expected);
        other.stop().await;
        assert_eq!(site.sql("SELECT sum(vote) FROM article_votes").await, [read.votes.to_string()]);
    })
    .await;
}

#[tokio::test]
async fn two_hundred_votes_are_worth_a_day() {
    at_every_age(async |site| {
        let ada = site.user("ada");
        let (old, new) = (ada.post(article("Old", &[])).await, ada.post(article("New", &[])).await);
        site.rewrite(&format!(
            "UPDATE articles SET (create_time, score) = \
             (SELECT create_time - interval '24 hours', score - 86400 FROM articles WHERE id = {new}) \
             WHERE id = {old}"
        ))
        .await;

        let voters = crowd(site, 201);
        join_all(voters[..199].iter().map(|voter| voter.call(vote(old, Vote::Up)))).await;
        site.age().await;
        assert_eq!(ids!(site.page(front_page()).await), [new, old]);
        join_all(voters[199..].iter().map(|voter| voter.call(vote(old, Vote::Up)))).await;
        site.age().await;
        assert_eq!(ids!(site.page(front_page()).await), [old, new]);
    })
    .await;
}

#[tokio::test]
async fn a_vote_repeated_as_the_window_closes_counts_once_and_its_voters_go() {
    let (vote_window, cache_ttl) = (Duration::from_millis(1_500), Duration::from_millis(300));
    let site = Site::with(Options { vote_window, cache_ttl, ..Options::default() }).await;
    let (id, bob) = (site.user("ada").post(article("A", &[])).await, site.user("bob"));
    let mut counted = false;
    let refusal = loop {
        match bob.try_call(vote(id, Vote::Up)).await {
            Ok(voted) => assert_eq!(voted.votes, 2),
            Err(status) => break Refused::from(status),
        }
        counted = true;
    };
    assert_eq!(refusal, Refused::new(Code::FailedPrecondition, "VOTING_CLOSED"));

    site.flush().await;
    eventually("the voters expire", async || {
        site.stores.redis.survey(":votes:", "TTL").await.is_empty()
    })
    .await;
    let read = bob.article(id).await;
    assert_eq!((read.votes, read.my_vote()), if counted { (2, Vote::Up) } else { (1, Vote::None) });
    assert_eq!(bob.refused(vote(id, Vote::Down)).await, refusal);
}

#[tokio::test]
async fn an_article_is_ranked_in_the_groups_that_it_is_in_now() {
    at_every_age(async |site| {
        let ada = site.user("ada");
        let (moved, rival) =
            (ada.post(article("A", &[])).await, ada.post(article("B", &["b"])).await);
        assert_eq!(ada.call(regroup(moved, &["a", "b"], &[])).await.groups, ["a", "b"]);
        site.age().await;
        assert_eq!(ada.call(regroup(moved, &[], &["a"])).await.groups, ["b"]);
        site.age().await;
        assert_eq!(ids!(site.page(ranking("b", ArticleOrder::Score)).await), [rival, moved]);

        site.user("bob").call(vote(moved, Vote::Up)).await;
        assert_eq!(ids!(site.scroll(ranking("b", ArticleOrder::Score), 25).await), [moved, rival]);
        assert_eq!(site.scroll(ranking("a", ArticleOrder::Score), 25).await, []);
    })
    .await;
}

#[tokio::test]
async fn spellings_of_a_group_name_are_one_group() {
    at_every_age(async |site| {
        for groups in [&["Rust"][..], &[" rust"], &["ｒｕｓｔ"], &["RUST", "rust"]] {
            site.user("ada").post(article("A", groups)).await;
            site.age().await;
        }
        let groups = site.scroll(v1::ListGroupsRequest::default(), 25).await;
        assert_eq!(groups, [v1::Group { name: "rust".into(), article_count: 4 }]);
        assert_eq!(site.scroll(ranking("Ｒust ", ArticleOrder::New), 25).await.len(), 4);
    })
    .await;
}

#[tokio::test]
async fn deleting_a_comment_leaves_the_rating() {
    at_every_age(async |site| {
        for (game_id, deleter) in [("first", 0), ("second", 1)] {
            site.admin().call(game(game_id)).await;
            let users = crowd(site, 2);
            let posted =
                [users[0].say(review(game_id, 5)).await, users[1].say(review(game_id, 1)).await];
            site.age().await;
            users[deleter].call(delete_comment(game_id, posted[deleter])).await;
            site.age().await;
            let rating = site.rating(game_id).await;
            assert_eq!(
                (rating.average, rating.rating_count, rating.comment_count),
                (Some(3.0), 2, 1)
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_newer_rating_replaces_the_older() {
    at_every_age(async |site| {
        site.admin().call(game("g")).await;
        let ada = site.user("ada");
        assert_eq!(ada.rating("g").await.average, None);
        ada.call(rate("g", 5)).await;
        site.age().await;
        let rating = ada.call(rate("g", 1)).await.rating.unwrap();
        assert_eq!((rating.rating_count, rating.average, rating.my_stars), (1, Some(1.0), Some(1)));
        site.age().await;
        assert_eq!(ada.rating("g").await, rating);
    })
    .await;
}

#[tokio::test]
async fn two_deletes_at_once_lower_the_count_by_one() {
    at_every_age(async |site| {
        let id = game_with_comments(site, 2).await[0];
        site.age().await;
        let deleters = [site.user("ada"), site.moderator()];
        let outcomes =
            join_all(deleters.iter().map(|user| user.try_call(delete_comment("g", id)))).await;
        let refusals: Vec<Refused> =
            outcomes.into_iter().filter_map(Result::err).map(Into::into).collect();
        assert_eq!(refusals, [no_comment()]);
        site.age().await;
        assert_eq!(site.rating("g").await.comment_count, 1);
    })
    .await;
}

#[tokio::test]
async fn the_replies_of_a_deleted_comment_go_with_it() {
    at_every_age(async |site| {
        let (top, bob) = (game_with_comments(site, 1).await[0], site.user("bob"));
        let answers = [bob.say(reply("g", top)).await, bob.say(reply("g", top)).await];
        join_all(answers.map(|id| bob.call(like("g", id, true)))).await;
        site.age().await;
        site.user("ada").call(delete_comment("g", top)).await;

        site.age().await;
        assert_eq!(site.refused(replies("g", top)).await, no_comment());
        for id in answers {
            assert_eq!(site.refused(get_comment("g", id)).await, no_comment());
            assert_eq!(site.refused(replies("g", id)).await, no_comment());
            assert_eq!(bob.refused(like("g", id, false)).await, no_comment());
            assert_eq!(bob.refused(reply("g", id)).await, no_comment());
        }
        site.flush().await;
        assert_eq!(site.sql("SELECT deleted FROM comments").await, ["t", "t", "t"]);
    })
    .await;
}

#[tokio::test]
async fn nothing_returns_the_text_that_a_moderator_deleted() {
    at_every_age(async |site| {
        site.admin().call(game("g")).await;
        let (ada, post) = (
            site.user("ada"),
            v1::PostCommentRequest { request_id: "once".into(), ..comment("g", "Rude") },
        );
        let id = ada.say(post.clone()).await;
        assert_eq!(site.page(comments("g", CommentOrder::Hot)).await.len(), 1);
        site.age().await;
        site.moderator().call(delete_comment("g", id)).await;

        site.age().await;
        assert_eq!(ada.refused(edit_comment("g", id, "Kind")).await, no_comment());
        assert_eq!(ada.refused(get_comment("g", id)).await, no_comment());
        assert_eq!(ada.scroll(comments("g", CommentOrder::Hot), 10).await, []);
        assert_eq!(ada.scroll(v1::ListUserCommentsRequest::default(), 10).await, []);
        if site.aging != Aging::Wiped {
            assert_eq!(ada.refused(post).await, no_comment());
        }
    })
    .await;
}

#[tokio::test]
async fn heat_counts_likes_other_repliers_and_the_badge() {
    at_every_age(async |site| {
        let [liked, answered, chatty] = game_with_comments(site, 3).await[..] else {
            unreachable!()
        };
        let veteran = site.with_claims("vet", |claims| {
            (claims.title, claims.title_weight) = (Some("Veteran".into()), Some(5));
        });
        let badged = veteran.say(comment("g", "Words")).await;
        let users = crowd(site, 3);
        join_all(users.iter().map(|user| user.call(like("g", liked, true)))).await;
        users[0].say(reply("g", answered)).await;
        let withdrawn = users[1].say(reply("g", answered)).await;
        for user in [&users[0], &site.user("ada")].repeat(4) {
            user.say(reply("g", chatty)).await;
            site.age().await;
        }
        let hot = site.page(comments("g", CommentOrder::Hot)).await;
        assert_eq!((&*hot[0].author_title, hot[3].reply_count), ("Veteran", 8));
        assert_eq!(ids!(hot), [badged, answered, liked, chatty]);

        users[1].call(delete_comment("g", withdrawn)).await;
        site.age().await;
        assert_eq!(
            ids!(site.page(comments("g", CommentOrder::Hot)).await),
            [badged, liked, chatty, answered]
        );
    })
    .await;
}
