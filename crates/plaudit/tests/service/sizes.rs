//! The lengths of lists that no record counts.

use crate::prelude::*;

async fn reviews_of(user: &Client) -> i64 {
    user.call(v1::ListUserCommentsRequest::default()).await.total_size
}

#[tokio::test]
async fn a_list_keeps_its_length_as_it_grows_long_and_empties() {
    let site = Site::start().await;
    site.admin().call(game("g")).await;
    let (ada, mut posted) = (site.user("ada"), Vec::new());
    for more in [3, 130, 2] {
        posted.extend(join_all((0..more).map(|_| ada.say(comment("g", "Words")))).await);
        site.age_to(Aging::Wiped).await;
        assert_eq!(reviews_of(&ada).await, i64::try_from(posted.len()).unwrap());
    }
    let stored = "SELECT size FROM list_sizes WHERE list = 'user_comments:ada'";
    assert_eq!(site.sql(stored).await, ["135"]);

    join_all(posted.iter().map(|&id| ada.call(delete_comment("g", id)))).await;
    site.age_to(Aging::Wiped).await;
    assert_eq!((reviews_of(&ada).await, site.sql(stored).await.len()), (0, 0));
}

#[tokio::test]
async fn a_short_list_counts_the_rows_that_postgres_refuses() {
    let site = Site::start().await;
    site.sql("ALTER TABLE comments ADD CONSTRAINT strict CHECK (text <> 'Rude' AND NOT deleted)")
        .await;
    site.admin().call(game("g")).await;
    let (ada, bob) = (site.user("ada"), site.user("bob"));
    ada.say(comment("g", "Kind")).await;
    let regretted = bob.say(comment("g", "Kind")).await;
    site.flush().await;

    ada.say(comment("g", "Rude")).await;
    bob.call(delete_comment("g", regretted)).await;
    assert_eq!(site.admin().call(v1::FlushRequest {}).await.set_aside_count, 2);
    site.stores.redis.expire().await;
    assert_eq!([reviews_of(&ada).await, reviews_of(&bob).await], [2, 0]);

    site.sql("ALTER TABLE comments DROP CONSTRAINT strict").await;
    site.age_to(Aging::Wiped).await;
    assert_eq!([reviews_of(&ada).await, reviews_of(&bob).await], [2, 0]);
    assert_eq!(site.sql("SELECT list FROM list_sizes WHERE list LIKE '%bob'").await, [""; 0]);
    site.verify().await;
}

#[tokio::test]
async fn a_flush_looks_each_list_up_even_in_a_table_that_was_tiny() {
    let site = Site::start().await;
    site.sql("INSERT INTO list_sizes VALUES (0, 'tried:nobody', 1); ANALYZE list_sizes").await;
    site.admin().call(game("g")).await;
    let users = crowd(&site, 200);
    join_all(users.iter().map(|user| user.call(shelve("g", Shelf::Tried, true)))).await;
    let lookups =
        "SELECT idx_scan >= 200 FROM pg_stat_user_indexes WHERE indexrelname = 'list_sizes_pkey'";
    // A connection reports its statistics when it is next used.
    eventually("there was a lookup for each", async || {
        site.flush().await;
        site.sql(lookups).await == ["t"]
    })
    .await;
}
