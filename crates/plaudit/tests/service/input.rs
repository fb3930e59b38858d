//! Input at and past its limits.

use crate::prelude::*;

#[tokio::test]
async fn limits_count_characters_and_text_comes_back_as_sent() {
    at_every_age(async |site| {
        let ada = site.user("ada");
        for letter in ["游", "📺"] {
            let (title, text) =
                (letter.repeat(500), format!(" \r\n\"\\'{}\u{feff}", letter.repeat(39_993)));
            let id = ada
                .post(v1::PostArticleRequest { text: text.clone(), ..article(&title, &[]) })
                .await;
            site.age().await;
            let read = site.article(id).await;
            assert_eq!((read.title, read.text), (title, text));

            let (title, text) = (letter.repeat(501), letter.repeat(40_001));
            assert_eq!(ada.refused(article(&title, &[])).await, Refused::invalid("title"));
            let edit = |title, text| v1::UpdateArticleRequest { article_id: id, title, text };
            assert_eq!(ada.refused(edit(Some(title), None)).await, Refused::invalid("title"));
            assert_eq!(ada.refused(edit(None, Some(text))).await, Refused::invalid("text"));
        }
    })
    .await;
}

#[tokio::test]
async fn ids_and_names_are_only_ever_text() {
    let names = [
        "{plaudit:a}",
        "}:head:",
        "a:b",
        "1:a",
        "*",
        ">",
        "'; DROP TABLE games; --",
        "\"\\",
        "NULL",
        "{a,b}",
        "0001",
        "a\nb",
    ];
    at_every_age(async |site| {
        for name in names {
            let user = site.user(name);
            site.admin().call(game(name)).await;
            let id = user.say(review(name, 3)).await;
            user.call(like(name, id, true)).await;
            user.post(article(name, &[name])).await;
        }
        site.age().await;
        for name in names {
            let user = site.user(name);
            let own = user
                .scroll(
                    v1::ListUserCommentsRequest { game_id: name.into(), ..Default::default() },
                    10,
                )
                .await;
            assert_eq!(own, user.scroll(comments(name, CommentOrder::Hot), 10).await);
            assert_eq!((own.len(), &*own[0].author, own[0].my_like), (1, name, true));
            assert_eq!(ids!(user.scroll(shelf(Shelf::Reviewed), 10).await), [name]);
            assert_eq!(
                user.scroll(ranking(name, ArticleOrder::Top), 10).await[0].groups,
                [name.to_lowercase()]
            );
        }
        site.verify().await;
        let mut sorted = names.to_vec();
        sorted.sort_unstable();
        assert_eq!(ids!(site.scroll(chart(GameOrder::Popular), 2).await), reversed(&sorted));
    })
    .await;
}

#[tokio::test]
async fn u0000_is_refused_in_every_string() {
    let site = Site::start().await;
    let (comment_id, nul) = (game_with_comments(&site, 1).await[0], || "a\0b".to_owned());
    let (ada, post) = (site.user("ada"), article("A", &[]));
    let article_id = ada.post(post.clone()).await;
    let refusals = [
        (ada.refused(article(&nul(), &[])).await, "title"),
        (ada.refused(article("A", &[&nul()])).await, "groups"),
        (ada.refused(v1::PostArticleRequest { text: nul(), ..post.clone() }).await, "text"),
        (
            ada.refused(v1::PostArticleRequest {
                link: "http://a.example/\0".into(),
                ..post.clone()
            })
            .await,
            "link",
        ),
        (ada.refused(v1::PostArticleRequest { request_id: nul(), ..post }).await, "request_id"),
        (
            ada.refused(v1::UpdateArticleRequest { article_id, title: None, text: Some(nul()) })
                .await,
            "text",
        ),
        (ada.refused(regroup(article_id, &[], &[&nul()])).await, "remove"),
        (ada.refused(ranking(&nul(), ArticleOrder::New)).await, "group"),
        (ada.refused(v1::ListArticlesRequest { author: nul(), ..front_page() }).await, "author"),
        (ada.refused(front_page().paged(0, &nul(), 0)).await, "page_token"),
        (ada.refused(comment("g", &nul())).await, "text"),
        (ada.refused(comment(&nul(), "Words")).await, "game_id"),
        (ada.refused(edit_comment("g", comment_id, &nul())).await, "text"),
        (ada.refused(v1::BatchGetRatingsRequest { game_ids: vec![nul()] }).await, "game_ids"),
        (ada.refused(v1::GetProfileRequest { user: nul() }).await, "user"),
        (
            site.admin().refused(v1::UpsertGameRequest { title: Some(nul()), ..game("g") }).await,
            "title",
        ),
    ];
    for (refusal, field) in refusals {
        assert_eq!(refusal, Refused::invalid(field));
    }
    assert_eq!(site.flush().await.write_count, 3);
}

#[tokio::test]
async fn a_link_must_be_http_or_https() {
    let site = Site::start().await;
    let (ada, linked) = (site.user("ada"), |link: &str| v1::PostArticleRequest {
        link: link.into(),
        ..article("A", &[])
    });
    let too_long = format!("https://a.example/{}", "x".repeat(4_096));
    for link in [
        "javascript:x",
        " JaVaScRiPt:x",
        "data:text/html,x",
        "javascript://a.example/%0Ax",
        "http:a.example",
        "http://",
        " ",
        &too_long,
    ] {
        assert_eq!(ada.refused(linked(link)).await, Refused::invalid("link"), "{link}");
    }
    for link in ["HTTP://A.example", "https://bücher.example/ä?q=1#top"] {
        assert_eq!(site.article(ada.post(linked(link)).await).await.link, link);
    }
}

#[tokio::test]
async fn a_bad_value_is_refused_by_the_name_of_its_field() {
    let site = Site::start().await;
    let (top, ada, admin) = (game_with_comments(&site, 1).await[0], site.user("ada"), site.admin());
    let names: Vec<_> = (0..21).map(|n| n.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let id = ada.post(article("A", &names[..20])).await;
    let refusals = [
        (ada.refused(rate("g", 0)).await, "stars"),
        (ada.refused(rate("g", 6)).await, "stars"),
        (ada.refused(review("g", 0)).await, "stars"),
        (ada.refused(v1::PostCommentRequest { stars: Some(5), ..reply("g", top) }).await, "stars"),
        (
            ada.refused(v1::ListCommentsRequest {
                stars: Some(6),
                ..comments("g", CommentOrder::Hot)
            })
            .await,
            "stars",
        ),
        (ada.refused(vote(id, Vote::Unspecified)).await, "vote"),
        (ada.refused(v1::VoteArticleRequest { article_id: id, vote: 9 }).await, "vote"),
        (ada.refused(get_article(0)).await, "article_id"),
        (ada.refused(reply("g", -1)).await, "parent_id"),
        (ada.refused(article(" \n", &[])).await, "title"),
        (
            ada.refused(v1::PostArticleRequest { text: " ".into(), ..article("A", &[]) }).await,
            "text",
        ),
        (
            ada.refused(v1::UpdateArticleRequest {
                article_id: id,
                title: None,
                text: Some(String::new()),
            })
            .await,
            "text",
        ),
        (ada.refused(article("A", &names)).await, "groups"),
        (ada.refused(article("A", &[&"x".repeat(65)])).await, "groups"),
        (ada.refused(regroup(id, &["one more"], &[])).await, "add"),
        (ada.refused(regroup(id, &["Same"], &["same"])).await, "remove"),
        (ada.refused(v1::ListArticlesRequest { order: 9, ..front_page() }).await, "order"),
        (
            ada.refused(v1::ListArticlesRequest {
                author: "ada".into(),
                ..ranking("1", ArticleOrder::New)
            })
            .await,
            "author",
        ),
        (
            ada.refused(v1::BatchGetArticlesRequest { article_ids: vec![id; 101] }).await,
            "article_ids",
        ),
        (ada.refused(comment("g", "\u{3000}")).await, "text"),
        (ada.refused(comment("g", &"x".repeat(10_001))).await, "text"),
        (ada.refused(get_game(&"x".repeat(129))).await, "game_id"),
        (
            ada.refused(v1::LikeCommentRequest { liked: None, ..like("g", top, true) }).await,
            "liked",
        ),
        (
            admin.refused(v1::PinCommentRequest { pinned: None, ..pin("g", top, true) }).await,
            "pinned",
        ),
        (
            ada.refused(v1::SetShelfRequest { present: None, ..shelve("g", Shelf::Liked, true) })
                .await,
            "present",
        ),
        (ada.refused(shelve("g", Shelf::Reviewed, true)).await, "shelf"),
        (ada.refused(shelf(Shelf::Unspecified)).await, "shelf"),
        (admin.refused(view("g", -1)).await, "count"),
        (admin.refused(view("g", i64::MAX)).await, "count"),
        (
            admin.refused(v1::UpsertGameRequest { recommend_weight: Some(-1), ..game("g") }).await,
            "recommend_weight",
        ),
    ];
    for (refusal, field) in refusals {
        assert_eq!(refusal, Refused::invalid(field));
    }
    assert_eq!(
        ada.refused(get_article(i64::MAX)).await,
        Refused::new(Code::NotFound, "ARTICLE_NOT_FOUND")
    );
    assert_eq!(ada.refused(like("g", i64::MAX, true)).await, no_comment());
}
