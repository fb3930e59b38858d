//! The time of one page of each list, short and long. The rows are written straight into Postgres.

use std::{
    num::NonZeroU8,
    time::{Duration, Instant},
};

use plaudit_api::v1::{self, ArticleOrder, CommentOrder, GameOrder, Shelf};
use plaudit_keys::GamePartitions;
use plaudit_testkit::{
    Client, ListRpc, Options, Stores,
    requests::{chart, comments, front_page, ranking, shelf},
};

use crate::data;

/// A deep page is this many entries down, or halfway down a shorter list.
const DEPTH: usize = 20_000;
const SAMPLES: usize = 15;

struct Timer<'a> {
    client: Client,
    stores: &'a Stores,
    entries: usize,
    rows: Vec<(&'static str, [Duration; 3])>,
}

impl Timer<'_> {
    async fn median(&self, request: &impl ListRpc, cold: bool) -> Duration {
        let mut times = Vec::new();
        for _ in 0..SAMPLES {
            if cold {
                // A new epoch also voids the pages that the process keeps.
                self.stores.redis.wipe().await;
                self.client.admin().call(v1::GetStatusRequest {}).await;
            }
            let started = Instant::now();
            assert_eq!(self.client.page(request.clone()).await.len(), 10);
            times.push(started.elapsed());
        }
        times.sort();
        times[SAMPLES / 2]
    }

    async fn time<R: ListRpc>(&mut self, name: &'static str, request: R) {
        let (mut token, mut total) = (String::new(), 0);
        for _ in 0..DEPTH.min(self.entries / 2) / 50 {
            (_, token, total) = R::unpack(self.client.call(request.paged(50, &token, 0)).await);
        }
        let length = if name == "Shelf" { self.entries.min(100_000) } else { self.entries };
        assert_eq!(usize::try_from(total), Ok(length), "{name}");
        let (first, deep) = (request.paged(10, "", 0), request.paged(10, &token, 0));
        let times = [
            self.median(&first, false).await,
            self.median(&first, true).await,
            self.median(&deep, true).await,
        ];
        self.rows.push((name, times));
    }
}

async fn time_all(entries: usize, game_partitions: u8) -> Vec<(&'static str, [Duration; 3])> {
    let (node, stores) =
        crate::start(Options { game_partitions: Some(game_partitions), ..Options::default() })
            .await;
    let spread = GamePartitions(NonZeroU8::new(game_partitions).unwrap());
    let partition = |n| spread.of(&format!("game-{n}").parse().unwrap()).number().to_string();
    let partitions = (1..=entries).map(partition).collect::<Vec<_>>().join(",");
    data::load(&stores, &include_str!("lists.sql").replace("PARTITIONS", &partitions)).await;

    let mut timer =
        Timer { client: node.client().user("ada"), stores: &stores, entries, rows: vec![] };
    let own =
        |game: &str| v1::ListUserCommentsRequest { game_id: game.into(), ..Default::default() };
    let starred = |order| v1::ListCommentsRequest { stars: Some(5), ..comments("game-1", order) };
    timer.time("Recommended games", chart(GameOrder::Recommended)).await;
    timer.time("Popular games", chart(GameOrder::Popular)).await;
    timer.time("Top-rated games", chart(GameOrder::TopRated)).await;
    timer.time("Shelf", shelf(Shelf::Downloaded)).await;
    timer.time("A user's comments", own("")).await;
    timer.time("A user's comments on a game", own("game-1")).await;
    timer.time("Hot comments, with pins", comments("game-1", CommentOrder::Hot)).await;
    timer.time("Hot comments with five stars", starred(CommentOrder::Hot)).await;
    timer.time("New comments with five stars", starred(CommentOrder::New)).await;
    timer.time("Front page", front_page()).await;
    for (name, order) in [
        ("An author's articles by score", ArticleOrder::Score),
        ("An author's articles by time", ArticleOrder::New),
        ("An author's articles by votes", ArticleOrder::Top),
    ] {
        timer
            .time(name, v1::ListArticlesRequest { author: "ada".into(), ..ranking("", order) })
            .await;
    }
    timer.rows
}

pub async fn run(game_partitions: u8) {
    let (short, long) =
        (time_all(100, game_partitions).await, time_all(1_000_000, game_partitions).await);
    println!(
        "| List, ms with 100 entries / 1,000,000 | First page, warm | First page, cold | Deep page, cold |"
    );
    println!("|---|--:|--:|--:|");
    crate::print_pairs(short, long);
}
