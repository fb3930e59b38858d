//! `plaudit export` and `plaudit import backup`.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::prelude::*;

const SHELVES: [Shelf; 4] = [Shelf::Downloaded, Shelf::Tried, Shelf::Liked, Shelf::Reviewed];

async fn populate(site: &Site) {
    let (mut rng, users) = (StdRng::seed_from_u64(1), crowd(site, 3));
    for n in 0..60 {
        let (id, user) = (&format!("游戏 {}", n / 2), &users[n % 3]);
        site.admin()
            .call(v1::UpsertGameRequest {
                recommend_weight: Some(rng.random_range(0..3)),
                ..game(id)
            })
            .await;
        let post = v1::PostArticleRequest {
            link: format!("https://a.example/{n}"),
            ..article("A \"title\"\n", &[&format!("{}", n % 4)])
        };
        let (article_id, top) =
            (user.post(post).await, user.say(review(id, rng.random_range(1..=5))).await);
        for other in users.sample(&mut rng, 2) {
            other.call(vote(article_id, *[Vote::Up, Vote::Down].choose(&mut rng).unwrap())).await;
            other.call(like(id, other.say(reply(id, top)).await, true)).await;
            other.call(shelve(id, *SHELVES[..3].choose(&mut rng).unwrap(), true)).await;
            other.call(view(id, 1)).await;
        }
        match n % 9 {
            0 => _ = user.call(delete_comment(id, top)).await,
            1 => _ = site.moderator().call(pin(id, top, true)).await,
            2 => _ = user.call(v1::DeleteArticleRequest { article_id }).await,
            _ => {}
        }
    }
}

/// Every list, as each user sees it.
async fn every_list(site: &Site) -> Vec<String> {
    let mut lists = Vec::new();
    let mut keep = |list: &dyn std::fmt::Debug| lists.push(format!("{list:?}"));
    for (n, user) in crowd(site, 3).iter().enumerate() {
        for order in [ArticleOrder::Score, ArticleOrder::New, ArticleOrder::Top] {
            let own = v1::ListArticlesRequest { author: format!("user-{n}"), ..ranking("", order) };
            for request in [ranking("", order), ranking(&n.to_string(), order), own] {
                keep(&user.scroll(request, 20).await);
            }
        }
        for order in [GameOrder::Recommended, GameOrder::Popular, GameOrder::TopRated] {
            keep(&user.scroll(chart(order), 20).await);
        }
        for kind in SHELVES {
            keep(&user.scroll(shelf(kind), 20).await);
        }
        keep(&(user.profile().await, user.scroll(v1::ListGroupsRequest::default(), 20).await));
        for top in user.scroll(v1::ListUserCommentsRequest::default(), 7).await {
            let game = &top.game_id;
            keep(&(&top, user.scroll(replies(game, top.id), 20).await));
            keep(
                &user
                    .scroll(
                        v1::ListUserCommentsRequest { game_id: game.clone(), ..Default::default() },
                        20,
                    )
                    .await,
            );
            for (order, stars) in [
                (CommentOrder::Hot, None),
                (CommentOrder::New, None),
                (CommentOrder::Hot, top.stars),
            ] {
                keep(
                    &user
                        .scroll(v1::ListCommentsRequest { stars, ..comments(game, order) }, 20)
                        .await,
                );
            }
        }
    }
    lists
}

#[tokio::test]
async fn an_export_from_one_redis_answers_every_list_the_same_on_a_cluster() {
    let cluster = Options { topology: Topology::Cluster, ..Options::default() };
    let (old, new) = tokio::join!(Site::with(Options::single()), Site::with(cluster));
    populate(&old).await;
    let dir = old.stores.dir().join("backup").display().to_string();
    old.stores.run(PLAUDIT, &format!("export {dir}")).await.unwrap();

    let empty = every_list(&new).await;
    new.stores.run(PLAUDIT, &format!("import backup {dir}")).await.unwrap();
    let restored = every_list(&new).await;
    assert!(restored == every_list(&old).await && restored != empty);
    new.verify().await;

    let ada = new.user("ada");
    assert!(
        ada.post(article("After", &[])).await > 60
            && ada.say(comment("游戏 1", "After")).await > 180
    );
    let again =
        v1::PostArticleRequest { link: "https://a.example/0".into(), ..article("Again", &[]) };
    assert_eq!(ada.refused(again).await.reason, "DUPLICATE_LINK");
    new.verify().await;
}

#[tokio::test]
async fn a_damaged_backup_or_an_installation_with_data_is_refused_and_nothing_changes() {
    let (old, new) = tokio::join!(Site::start(), Site::start());
    game_with_comments(&old, 3).await;
    let dir = old.stores.dir().join("backup");
    let (export, restore) =
        (format!("export {}", dir.display()), format!("import backup {}", dir.display()));
    old.stores.run(PLAUDIT, &export).await.unwrap();
    assert!(old.stores.run(PLAUDIT, &export).await.unwrap_err().contains("not empty"));
    assert!(old.stores.run(PLAUDIT, &restore).await.unwrap_err().contains("empty installation"));

    let (comments, manifest) = (dir.join("comments.jsonl"), dir.join("manifest.json"));
    let (rows, contents) =
        (std::fs::read_to_string(&comments).unwrap(), std::fs::read_to_string(&manifest).unwrap());
    for (path, damaged, cause) in [
        (&comments, rows.split_once('\n').unwrap().1, "it has 2 rows"),
        (&comments, &rows[..rows.len() - 9], "comments.jsonl: line 3"),
        (&manifest, &contents.replace("\"format\": 1", "\"format\": 2"), "its format is 2"),
    ] {
        std::fs::write(path, damaged).unwrap();
        let refusal = new.stores.run(PLAUDIT, &restore).await.unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(new.sql("SELECT count(*) FROM games").await, ["0"]);
    }
}

#[tokio::test]
async fn a_write_during_a_restore_is_kept_and_the_restore_is_refused() {
    let (old, new) = tokio::join!(Site::start(), Site::start());
    game_with_comments(&old, 3).await;
    let dir = old.stores.dir().join("backup");
    old.stores.run(PLAUDIT, &format!("export {}", dir.display())).await.unwrap();

    let trap = new.stores.to_postgres.trap_request("INSERT INTO comments (");
    let restore = format!("import backup {}", dir.display());
    let (restored, id) = tokio::join!(new.stores.run(PLAUDIT, &restore), async {
        trap.sprung().await;
        let id = new.user("ada").post(article("Early", &[])).await;
        trap.release();
        id
    });
    assert!(restored.unwrap_err().contains("took writes during the restore"));
    assert_eq!(new.article(id).await.title, "Early");
    assert_eq!(new.sql("SELECT count(*) FROM games").await, ["0"]);
}
