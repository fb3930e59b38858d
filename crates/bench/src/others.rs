//! The time of every call that is not a hot one, warm and cold, on small data and on large.

use std::time::{Duration, Instant};

use plaudit_api::v1::{self, GameOrder, Shelf};
use plaudit_testkit::{
    Client, Rpc,
    requests::{
        article, chart, comment, delete_comment, edit_comment, game, get_article, get_comment,
        get_game, get_rating, pin, rate, regroup, replies, reply, shelf, shelve,
    },
};

use crate::data::{Scale, Site, game_id};

const SAMPLES: usize = 9;
const GAME: &str = "game-1";

struct Timer {
    site: Site,
    user: Client,
    rows: Vec<(&'static str, [Duration; 2])>,
}

impl Timer {
    /// `prepare` makes each request, and whatever it is about.
    async fn time<R: Rpc>(&mut self, prepare: impl AsyncFn(&Client, usize) -> R) {
        let mut medians = [Duration::ZERO; 2];
        for (median, cold) in medians.iter_mut().zip([false, true]) {
            let mut times = Vec::new();
            for n in 0..SAMPLES {
                let request = prepare(&self.user, n + usize::from(cold) * SAMPLES).await;
                if cold {
                    self.site.cool().await;
                }
                let started = Instant::now();
                self.user.first(request).await.unwrap();
                times.push(started.elapsed());
            }
            times.sort();
            *median = times[SAMPLES / 2];
        }
        self.rows.push((R::PATH.rsplit('/').next().unwrap(), medians));
    }

    async fn time_same<R: Rpc>(&mut self, request: R) {
        self.time(async |_, _| request.clone()).await;
    }

    async fn time_articles(&mut self) {
        let (scale, own) = (self.site.scale, self.user.post(article("A", &["group-1"])).await);
        let article_ids = (0..100).map(|age| scale.article(age)).collect();
        self.time_same(article("A", &["group-1", "group-2"])).await;
        self.time_same(get_article(own)).await;
        self.time_same(v1::BatchGetArticlesRequest { article_ids }).await;
        let title = |n| Some(format!("Title {n}"));
        self.time(async |_, n| v1::UpdateArticleRequest {
            article_id: own,
            title: title(n),
            text: None,
        })
        .await;
        self.time(async |user, _| v1::DeleteArticleRequest {
            article_id: user.post(article("A", &["group-1"])).await,
        })
        .await;
        let group = |n| format!("group-{n}");
        self.time(async |_, n| regroup(own, &[&group(n + 1)], &[&group(n)])).await;
        self.time_same(v1::ListGroupsRequest::default()).await;
        self.time_same(v1::WatchRankingRequest::default()).await;
    }

    async fn time_comments(&mut self) {
        let (popular, own) =
            (self.site.scale.comment(1, 0), self.user.say(comment(GAME, "Words")).await);
        for _ in 0..20 {
            self.user.say(reply(GAME, popular)).await;
        }
        self.time_same(get_comment(GAME, popular)).await;
        self.time(async |_, n| edit_comment(GAME, own, &format!("Words {n}"))).await;
        self.time(async |user, _| delete_comment(GAME, user.say(comment(GAME, "Words")).await))
            .await;
        self.time(async |_, n| pin(GAME, popular, n % 2 == 0)).await;
        self.time_same(replies(GAME, popular)).await;
        self.time_same(v1::ListUserCommentsRequest::default()).await;
        self.time(async |user, _| {
            user.call(rate(GAME, 5)).await;
            v1::ClearRatingRequest { game_id: GAME.into() }
        })
        .await;
        self.time_same(get_rating(GAME)).await;
        self.time_same(v1::BatchGetRatingsRequest { game_ids: (0..100).map(game_id).collect() })
            .await;
        self.time_same(v1::WatchRatingRequest { game_id: GAME.into() }).await;
    }

    async fn time_games(&mut self) {
        self.time(async |_, n| v1::UpsertGameRequest {
            title: Some(format!("Title {n}")),
            ..game(GAME)
        })
        .await;
        self.time_same(get_game(GAME)).await;
        self.time_same(v1::BatchGetGamesRequest { game_ids: (0..100).map(game_id).collect() })
            .await;
        self.time_same(chart(GameOrder::Popular)).await;
        self.time(async |_, n| shelve(GAME, Shelf::Tried, n % 2 == 0)).await;
        self.time_same(shelf(Shelf::Reviewed)).await;
        self.time_same(v1::GetProfileRequest::default()).await;
    }

    async fn time_upkeep(&mut self) {
        self.time_same(v1::GetStatusRequest {}).await;
        self.time_same(v1::FlushRequest {}).await;
        self.time(async |_, n| v1::ExportAccountRequest { user: format!("user-{}", 10 + n) }).await;
        self.time(async |_, n| v1::EraseAccountRequest { user: format!("user-{}", 10 + n) }).await;
    }
}

/// Also returns how many rows Postgres read by scanning tables.
async fn time_all(articles: usize) -> (Vec<(&'static str, [Duration; 2])>, u64) {
    let site = Site::start(Scale { articles }).await;
    site.stores.postgres.sql("SELECT pg_stat_reset()").await;
    let user = site.node.client().with_claims("user-1", |claims| claims.role = "admin".into());
    let mut timer = Timer { site, user, rows: Vec::new() };
    timer.time_articles().await;
    timer.time_comments().await;
    timer.time_games().await;
    timer.time_upkeep().await;
    // A connection reports its statistics when it closes, at the latest.
    timer.site.node.stop().await;
    timer.site.worker.stop().await;
    let scanned =
        timer.site.stores.postgres.sql("SELECT sum(seq_tup_read) FROM pg_stat_user_tables").await;
    (timer.rows, scanned[0].parse().unwrap())
}

pub async fn run() {
    let ((small, _), (large, scanned)) =
        (Box::pin(time_all(1_000)).await, Box::pin(time_all(100_000)).await);
    println!("| Call, ms with 1,000 articles / 100,000 | Warm | Cold |\n|---|--:|--:|");
    crate::print_pairs(small, large);
    println!("\nOn the large data Postgres read {scanned} rows by scanning a table.");
}
