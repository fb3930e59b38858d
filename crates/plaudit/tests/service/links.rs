//! The duplicate-link check.

use tonic_types::StatusExt;

use crate::prelude::*;

fn linked(link: &str) -> v1::PostArticleRequest {
    v1::PostArticleRequest { link: link.into(), ..article("A", &[]) }
}

#[tokio::test]
async fn another_spelling_of_an_open_link_is_refused_with_that_articles_id() {
    at_every_age(async |site| {
        let (ada, bob) = (site.user("ada"), site.user("bob"));
        let id = ada.post(linked("https://bücher.example/a")).await;
        for link in [
            "https://xn--bcher-kva.example/a?utm_source=x",
            "HTTP://WWW.BÜCHER.example/a/",
            "https://bücher.example:443/a?fbclid=1&UTM_medium=2",
        ] {
            site.age().await;
            let status = bob.try_call(linked(link)).await.unwrap_err();
            let info = status.get_details_error_info().unwrap();
            assert_eq!(
                (status.code(), &*info.reason, &info.metadata["article_id"]),
                (Code::AlreadyExists, "DUPLICATE_LINK", &id.to_string())
            );
        }
        for other in ["a?id=1", "a?id=2", "A", "a/b", "a#/route"] {
            bob.post(linked(&format!("https://bücher.example/{other}"))).await;
        }

        ada.call(v1::DeleteArticleRequest { article_id: id }).await;
        site.age().await;
        bob.post(linked("https://bücher.example/a")).await;
    })
    .await;
}

#[tokio::test]
async fn one_of_many_posts_of_a_link_at_once_goes_in_and_it_is_free_once_voting_closes() {
    let site =
        Site::with(Options { vote_window: Duration::from_secs(8), ..Options::default() }).await;
    let users = crowd(&site, 20);
    let outcomes =
        join_all(users.iter().map(|user| user.try_call(linked("https://a.example/")))).await;
    assert_eq!(outcomes.iter().flatten().count(), 1);
    eventually("the link is free", async || {
        users[0].try_call(linked("https://a.example/")).await.is_ok()
    })
    .await;
    let posted = site.page(front_page()).await;
    assert!(posted[0].create_time.unwrap().seconds >= posted[1].vote_close_time.unwrap().seconds);
}

#[tokio::test]
async fn a_new_link_needs_no_query() {
    let site = Site::start().await;
    let ada = site.user("ada");
    ada.post(linked("https://a.example/first")).await;
    site.stores.to_postgres.take_statements();
    ada.post(linked("https://a.example/second")).await;
    assert_eq!(site.stores.to_postgres.take_statements(), [""; 0]);
}

#[tokio::test]
async fn an_import_keeps_a_duplicate_whose_voting_closes_in_a_later_period() {
    let site = Site::start().await;
    let id = site.user("ada").post(linked("https://a.example/")).await;
    std::fs::write(site.stores.dir().join("file"), "title,link\nB,https://a.example/\n").unwrap();
    site.stores.run(PLAUDIT, "import articles file --vote-window 90d").await.unwrap();
    let status = site.user("bob").try_call(linked("https://a.example/")).await.unwrap_err();
    assert_eq!(status.get_details_error_info().unwrap().metadata["article_id"], id.to_string());
    assert_eq!(site.call(front_page()).await.total_size, 2);
}
