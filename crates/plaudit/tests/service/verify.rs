//! `plaudit verify`.

use crate::prelude::*;

async fn populated() -> Site {
    let site = Site::start().await;
    let (top, ada, bob) =
        (game_with_comments(&site, 2).await[0], site.user("ada"), site.user("bob"));
    let id = ada.post(article("A", &["rust"])).await;
    bob.call(vote(id, Vote::Down)).await;
    bob.say(review("g", 4)).await;
    bob.say(reply("g", top)).await;
    bob.call(like("g", top, true)).await;
    bob.call(shelve("g", Shelf::Tried, true)).await;
    site
}

#[tokio::test]
async fn each_wrong_figure_in_postgres_is_listed() {
    let site = populated().await;
    assert_eq!(site.stores.run(PLAUDIT, "verify").await.unwrap(), "No differences.\n");
    site.sql("INSERT INTO list_sizes VALUES (-1, 'site_new:', 1) ON CONFLICT DO NOTHING").await;
    for (table, column) in [
        ("articles", "upvotes"),
        ("articles", "score"),
        ("article_groups", "votes"),
        ("groups", "article_count"),
        ("list_sizes", "size"),
        ("games", "trial_count"),
        ("games", "comment_count"),
        ("games", "pinned_count"),
        ("games", "rating_rank"),
        ("games", "star_counts[4]"),
        ("games", "starred_comment_counts[4]"),
        ("players", "review_count"),
        ("comments", "like_count"),
        ("comments", "reply_count"),
        ("comments", "replier_count"),
        ("comments", "heat"),
        ("comment_repliers", "reply_count"),
    ] {
        site.rewrite(&format!("UPDATE {table} SET {column} = {column} + 1")).await;
        let report = site.stores.run(PLAUDIT, "verify").await.unwrap_err();
        assert!(report.contains(column.trim_end_matches("[4]")), "{table}.{column}: {report}");
        site.sql(&format!("UPDATE {table} SET {column} = {column} - 1")).await;
    }
    site.sql("DELETE FROM article_votes WHERE user_id = 'bob'").await;
    assert_eq!(
        site.stores.run(PLAUDIT, "verify").await.unwrap_err(),
        "article 1: downvotes is 1, and should be 0\nplaudit: differences found: 1\n"
    );
}

#[tokio::test]
async fn a_cached_copy_that_differs_from_postgres_is_listed() {
    let site = populated().await;
    site.page(ranking("", ArticleOrder::Top)).await;
    site.verify().await;
    site.sql("UPDATE articles SET title = 'B'; UPDATE comment_likes SET user_id = 'eve'").await;
    let (list, redis) = (&key(&schema::SITE_TOP), &site.stores.redis);
    redis.run::<()>(redis.holder_of(list).await, &["ZADD", list, "7", "0000000000000001"]).await;

    let report = site.stores.run(PLAUDIT, "verify").await.unwrap_err();
    for line in [
        r#""title" is "A", and should be "B""#,
        r#""bob" is true, and should be absent"#,
        r#""eve" is absent, and should be true"#,
        r#"Redis key "site_top:": "0000000000000001" is 7, and should be 0"#,
        "differences found: 4",
    ] {
        assert!(report.contains(line), "{report}");
    }
}
