//! The hot calls, on 100,000 articles in 200 groups and 100,000 comments on 1,000 games, with skewed
//! traffic from 100,000 users.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use plaudit_api::v1::{self, ArticleOrder, CommentOrder, Vote};
use plaudit_testkit::{
    Client, Options, Rpc,
    requests::{article, comment, comments, front_page, game, like, ranking, rate, view, vote},
};

use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::load::{Until, drive};

const ARTICLES: usize = 100_000;
const GROUPS: usize = 200;
const COMMENTS: usize = 100_000;
const GAMES: usize = 1_000;
const USERS: usize = 100_000;

/// A page that is received whole but not decoded, since clients don't share the server's cores.
#[derive(prost::Message)]
struct Page {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    items: Vec<prost::bytes::Bytes>,
}

struct Site {
    anonymous: Client,
    users: Vec<Client>,
    articles: Mutex<Vec<i64>>,
    comments: Mutex<Vec<(String, i64)>>,
    /// How often each user has voted on, liked or rated each thing, so that every write is a change.
    turns: Mutex<HashMap<u64, i32>>,
}

#[derive(Clone, Copy)]
enum Call {
    Health,
    FrontPage { signed_in: bool },
    GroupPage { signed_in: bool },
    CommentPage { signed_in: bool },
    NinePagesToAVote,
    Vote,
    Like,
    Rate,
    View,
    Comment,
    Post,
}

const ROWS: &[(&str, Call)] = &[
    ("Health check, which touches no store", Call::Health),
    ("Front page", Call::FrontPage { signed_in: false }),
    ("Front page, signed in", Call::FrontPage { signed_in: true }),
    ("Group page", Call::GroupPage { signed_in: false }),
    ("Group page, signed in", Call::GroupPage { signed_in: true }),
    ("Comment page", Call::CommentPage { signed_in: false }),
    ("Comment page, signed in", Call::CommentPage { signed_in: true }),
    ("Nine front pages to a vote", Call::NinePagesToAVote),
    ("Vote", Call::Vote),
    ("Like", Call::Like),
    ("Rate", Call::Rate),
    ("Record a view", Call::View),
    ("Post a comment", Call::Comment),
    ("Post an article", Call::Post),
];

/// An index below `count`, with the chance of each about inverse to it, as in Zipf's law.
#[expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "small"
)]
fn skewed(count: usize) -> usize {
    (count as f64 + 1.0).powf(rand::random()) as usize - 1
}

fn some_game() -> String {
    format!("game-{}", skewed(GAMES))
}

impl Site {
    fn turn(&self, key: impl Hash) -> i32 {
        let mut turns = self.turns.lock().unwrap();
        let key = std::hash::BuildHasher::hash_one(turns.hasher(), key);
        *turns.entry(key).and_modify(|turn| *turn += 1).or_default()
    }

    async fn read(&self, user: &Client, signed_in: bool, request: impl Rpc) {
        let client = if signed_in { user } else { &self.anonymous };
        let page: Page = client.send(client.request(request)).await.unwrap();
        assert!(page.items.len() >= 10);
    }

    async fn vote(&self, who: usize) {
        let id = self.articles.lock().unwrap()[ARTICLES - 1 - skewed(ARTICLES)];
        let cast = if self.turn(("vote", who, id)) % 2 == 0 { Vote::Up } else { Vote::Down };
        assert_eq!(self.users[who].call(vote(id, cast)).await.my_vote(), cast);
    }

    async fn post(&self, n: usize) -> i64 {
        let groups = [n % GROUPS, skewed(GROUPS)].map(|group| format!("group-{group}"));
        let groups = &[&*groups[0], &*groups[1]][..=n % 2];
        let link = format!("https://news.example/{}/a-typical-path", rand::random::<u64>());
        let request = v1::PostArticleRequest {
            link,
            text: String::new(),
            ..article("A headline of about the usual length for a link", groups)
        };
        // Authors have voted already, so they are not among the voters.
        self.anonymous.user(&format!("author-{}", n % 10_000)).post(request).await
    }

    async fn comment(&self, user: &Client, game: &str) -> i64 {
        let text = "A review of a few sentences. ".repeat(5);
        user.say(v1::PostCommentRequest { text, ..comment(game, "") }).await
    }

    async fn make(&self, call: Call, n: usize) {
        let who = rand::random_range(0..USERS);
        let user = &self.users[who];
        match call {
            Call::Health => {
                let answer = HealthClient::new(user.channel.clone())
                    .check(HealthCheckRequest::default())
                    .await;
                assert_eq!(answer.unwrap().into_inner().status, 1);
            }
            Call::FrontPage { signed_in } => self.read(user, signed_in, front_page()).await,
            Call::GroupPage { signed_in } => {
                self.read(
                    user,
                    signed_in,
                    ranking(&format!("group-{}", skewed(GROUPS)), ArticleOrder::Score),
                )
                .await
            }
            Call::CommentPage { signed_in } => {
                self.read(user, signed_in, comments(&some_game(), CommentOrder::Hot)).await
            }
            Call::NinePagesToAVote if !n.is_multiple_of(10) => {
                self.read(user, false, front_page()).await
            }
            Call::NinePagesToAVote | Call::Vote => self.vote(who).await,
            Call::Like => {
                let (game, id) = self.comments.lock().unwrap()[skewed(COMMENTS)].clone();
                let liked = self.turn(("like", who, id)) % 2 == 0;
                assert_eq!(user.call(like(&game, id, liked)).await.my_like, liked);
            }
            Call::Rate => {
                let game = some_game();
                let stars = self.turn(("rate", who, &game)) % 5 + 1;
                assert_eq!(
                    user.call(rate(&game, stars)).await.rating.unwrap().my_stars,
                    Some(stars)
                );
            }
            Call::View => assert!(user.call(view(&some_game(), 1)).await.popularity > 0),
            Call::Comment => assert!(self.comment(user, &some_game()).await > 0),
            Call::Post => assert!(self.post(n).await > 0),
        }
    }
}

async fn measure(
    site: &Arc<Site>,
    call: Call,
    in_flight: usize,
    until: Until,
) -> crate::load::Measured {
    let site = site.clone();
    drive(in_flight, until, move |n| {
        let site = site.clone();
        async move { site.make(call, n).await }
    })
    .await
}

async fn populate(site: &Arc<Site>) {
    for n in 0..GAMES {
        site.anonymous.admin().call(game(&format!("game-{n}"))).await;
    }
    let shared = site.clone();
    drive(128, Until::Count(ARTICLES), move |n| {
        let site = shared.clone();
        async move {
            let (article, game) = (site.post(n).await, format!("game-{}", n % GAMES));
            let comment = site.comment(&site.users[n], &game).await;
            site.articles.lock().unwrap().push(article);
            site.comments.lock().unwrap().push((game, comment));
        }
    })
    .await;
    // Signed-in readers need votes and likes to look up, and most tokens have been seen before.
    for call in [Call::Vote, Call::Like, Call::FrontPage { signed_in: true }] {
        measure(site, call, 128, Until::Count(USERS)).await;
    }
}

pub async fn run(duration: Duration, only: &str) {
    let (node, stores) = crate::start(Options::default()).await;
    let anonymous = node.client();
    let users = (0..USERS).map(|n| anonymous.user(&format!("user-{n}"))).collect();
    let site = Arc::new(Site {
        anonymous,
        users,
        articles: Mutex::default(),
        comments: Mutex::default(),
        turns: Mutex::default(),
    });
    populate(&site).await;

    println!(
        "| Call | A second, 1 in flight | A second, 128 in flight | p50 ms | p99 ms | Redis bytes each | Flushed a second |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let flush = async || {
        let started = Instant::now();
        let writes = site.anonymous.admin().call(v1::FlushRequest {}).await.write_count;
        f64::from(i32::try_from(writes).unwrap()) / started.elapsed().as_secs_f64()
    };
    for &(name, call) in ROWS.iter().filter(|(name, _)| name.contains(only)) {
        flush().await;
        measure(&site, call, 128, Until::Elapsed(duration / 4)).await;
        let one = measure(&site, call, 1, Until::Elapsed(duration / 2)).await.per_second;
        let memory = stores.redis.figure("used_memory").await;
        let many = measure(&site, call, 128, Until::Elapsed(duration)).await;
        let bytes =
            stores.redis.figure("used_memory").await.saturating_sub(memory) / many.latency.len();
        let (p50, p99) = (many.millis(0.5), many.millis(0.99));
        let flushed =
            Some(flush().await).filter(|&rate| rate > 0.0).map(|rate| format!("{rate:.0}"));
        println!(
            "| {name} | {one:.0} | {:.0} | {p50:.1} | {p99:.1} | {bytes} | {} |",
            many.per_second,
            flushed.unwrap_or_default()
        );
    }
    println!("\nThe server's peak memory was {} MB.", node.memory_kb("VmHWM") / 1_024);
}
