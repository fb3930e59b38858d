//! A running site with data in it. `data.sql` writes the rows straight into Postgres.

use futures_util::{StreamExt, stream};
use plaudit_api::v1::{self, CommentOrder};
use plaudit_testkit::{
    ListRpc, Node, Options, Stores,
    requests::{comments, get_game},
};

pub const GROUPS: usize = 200;
pub const GAMES: usize = 1_000;
pub const USERS: usize = 100_000;
/// Traffic goes to so many of the latest articles, and of the latest comments on each game, however
/// many more there are.
const OPEN_ARTICLES: usize = 100_000;
const SEEN_COMMENTS: usize = 100;

/// Every limit is checked, and none is reached.
const RATE_LIMITS: &str = "posts=100000/1s,comments=100000/1s,actions=100000/1s,accounts=1000/1s";

/// How much data there is.
#[derive(Clone, Copy)]
pub struct Scale {
    /// It has ten times as many comments.
    pub articles: usize,
}

impl Scale {
    pub fn open_articles(self) -> usize {
        self.articles.min(OPEN_ARTICLES)
    }

    pub fn seen_comments(self) -> usize {
        (10 * self.articles / GAMES).min(SEEN_COMMENTS)
    }

    /// The ID of the article that so many came after.
    pub fn article(self, age: usize) -> i64 {
        (self.articles - age).try_into().unwrap()
    }

    /// The ID of the comment that so many came after on its game.
    pub fn comment(self, game: usize, age: usize) -> i64 {
        (10 * self.articles + 1 + game - GAMES * (age + 1)).try_into().unwrap()
    }
}

pub fn game_id(game: usize) -> String {
    format!("game-{game}")
}

/// Runs SQL that fills the tables, and then counts their lists.
pub async fn load(stores: &Stores, sql: &str) {
    let store = plaudit::connect(&stores.config()).await.unwrap();
    stores.postgres.sql(&format!("{sql} {}", store.refill_sizes())).await;
}

pub struct Site {
    pub node: Node,
    /// Flushes, in a process of its own as in a deployment.
    pub worker: Node,
    pub stores: Stores,
    pub scale: Scale,
}

impl Site {
    pub async fn start(scale: Scale) -> Self {
        let (node, stores) =
            crate::start(Options { rate_limits: RATE_LIMITS, ..Options::single() }).await;
        let sql = include_str!("data.sql")
            .replace("{ARTICLES}", &scale.articles.to_string())
            .replace("{COMMENTS}", &(10 * scale.articles).to_string());
        load(&stores, &sql).await;
        let worker = stores.node(std::env::current_exe().unwrap(), "writeback").await;
        let site = Self { node, worker, stores, scale };
        site.settle().await;
        site.cool().await;
        site
    }

    /// Has Postgres do now what it would otherwise do during a measurement.
    pub async fn settle(&self) {
        self.stores.postgres.sql("VACUUM ANALYZE").await;
        self.stores.postgres.sql("CHECKPOINT").await;
    }

    /// Returns how many writes that was.
    pub async fn flush(&self) -> i64 {
        self.worker.client().admin().call(v1::FlushRequest {}).await.write_count
    }

    /// Leaves the data in Postgres alone. The new epoch also voids the pages that the process keeps.
    pub async fn cool(&self) {
        self.flush().await;
        self.stores.redis.wipe().await;
        self.node.client().admin().call(v1::GetStatusRequest {}).await;
    }

    /// Reads all that traffic goes to. Each stranger who asks brings in more of a long set of marks.
    pub async fn warm(&self) {
        let (client, scale) = (self.node.client(), self.scale);
        let strangers: Vec<_> = (0..200).map(|n| client.user(&format!("stranger-{n}"))).collect();
        let strangers_for = |rank: usize| &strangers[..2 + 198 / (rank + 1)];
        let articles = async |hundreds: usize| {
            let ids: Vec<_> = (0..100).map(|age| scale.article(100 * hundreds + age)).collect();
            for reader in strangers_for(hundreds) {
                reader.call(v1::BatchGetArticlesRequest { article_ids: ids.clone() }).await;
            }
        };
        stream::iter(0..scale.open_articles() / 100).for_each_concurrent(4, articles).await;

        let game = async |game: usize| {
            let id = game_id(game);
            for reader in strangers_for(game) {
                reader.call(comments(&id, CommentOrder::Hot).paged(100, "", 0)).await;
            }
            for reader in &strangers[..5] {
                reader.call(get_game(&id)).await;
            }
        };
        stream::iter(0..GAMES).for_each_concurrent(4, game).await;
    }
}
