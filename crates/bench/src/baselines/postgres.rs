//! One prepared, indexed statement a call, on connections that stay open.

use parking_lot::Mutex;
use plaudit_api::{Encoded, v1};
use sqlx::{
    AssertSqlSafe, Connection, Executor, FromRow, PgConnection, Postgres,
    postgres::{PgArguments, PgRow},
    query::QueryAs,
    query_as,
};
use tokio::sync::Semaphore;

use super::{Design, offset};

const CONNECTIONS: usize = 16;

pub(super) const ARTICLE: &str = "id, title, link, author, groups, votes, articles.score, time";
pub(super) const COMMENT: &str = "id, game_id, author, text, like_count, time";

/// sqlx's own pool would ping each connection after each use.
pub(super) struct Plain {
    idle: Mutex<Vec<PgConnection>>,
    turns: Semaphore,
}

impl Plain {
    pub async fn connect(url: &str) -> Self {
        let mut idle = Vec::new();
        for _ in 0..CONNECTIONS {
            let mut connection = PgConnection::connect(url).await.unwrap();
            let settings = "SET search_path = plain; SET plan_cache_mode = force_generic_plan; \
                            SET enable_seqscan = off; SET jit = off";
            connection.execute(settings).await.unwrap();
            idle.push(connection);
        }
        Self { idle: idle.into(), turns: Semaphore::new(CONNECTIONS) }
    }

    pub async fn all<Row>(&self, query: QueryAs<'_, Postgres, Row, PgArguments>) -> Vec<Row>
    where
        Row: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        let _turn = self.turns.acquire().await.unwrap();
        let mut connection = self.idle.lock().pop().unwrap();
        let rows = query.fetch_all(&mut connection).await.unwrap();
        self.idle.lock().push(connection);
        rows
    }
}

impl Design for Plain {
    async fn articles(
        &self,
        user: &str,
        page: &v1::ListArticlesRequest,
    ) -> Encoded<v1::ListArticlesResponse> {
        let vote = match user {
            "" => "0",
            _ => "coalesce((SELECT vote FROM votes WHERE article_id = id AND user_id = $3), 0)",
        };
        let rows = match &*page.group {
            "" => "articles ORDER BY score DESC, id DESC LIMIT 25 OFFSET $2",
            _ => {
                "(SELECT * FROM article_groups WHERE group_name = $1 \
                 ORDER BY score DESC, article_id DESC LIMIT 25 OFFSET $2) listed \
                 JOIN articles ON id = listed.article_id ORDER BY listed.score DESC, listed.article_id DESC"
            }
        };
        let query = query_as(AssertSqlSafe(format!("SELECT {ARTICLE}, {vote} FROM {rows}")));
        super::articles(
            self.all(query.bind(&page.group).bind(offset(page.page, 25)).bind(user)).await,
        )
    }

    async fn comments(
        &self,
        user: &str,
        page: &v1::ListCommentsRequest,
    ) -> Encoded<v1::ListCommentsResponse> {
        let like = match user {
            "" => "false",
            _ => "coalesce((SELECT true FROM likes WHERE comment_id = id AND user_id = $3), false)",
        };
        let query = query_as(AssertSqlSafe(format!(
            "SELECT {COMMENT}, {like} FROM comments WHERE game_id = $1 \
             ORDER BY like_count DESC, id DESC LIMIT 10 OFFSET $2"
        )));
        super::comments(
            self.all(query.bind(&page.game_id).bind(offset(page.page, 10)).bind(user)).await,
        )
    }

    async fn vote(&self, user: &str, id: i64, up: bool) -> (i64, i64) {
        let query = query_as(
            "WITH change AS ( \
               INSERT INTO votes VALUES ($1, $2, $3) ON CONFLICT (article_id, user_id) \
               DO UPDATE SET vote = $3 WHERE votes.vote <> $3 RETURNING CASE WHEN xmax = 0 THEN $3 ELSE 2 * $3 END AS step \
             ), counted AS ( \
               UPDATE articles SET votes = votes + coalesce((TABLE change), 0), score = score + 432 * coalesce((TABLE change), 0) \
               WHERE id = $1 AND vote_close_time > now() RETURNING votes, score \
             ), ranked AS ( \
               UPDATE article_groups SET score = counted.score FROM counted WHERE article_id = $1 \
             ) TABLE counted",
        );
        self.all(query.bind(id).bind(user).bind(if up { 1 } else { -1 })).await[0]
    }

    async fn like(&self, user: &str, like: &v1::LikeCommentRequest) -> i64 {
        let query = query_as(if like.liked() {
            "WITH change AS (INSERT INTO likes VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1) \
             UPDATE comments SET like_count = like_count + (SELECT count(*) FROM change) \
             WHERE id = $1 RETURNING like_count"
        } else {
            "WITH change AS (DELETE FROM likes WHERE comment_id = $1 AND user_id = $2 RETURNING 1) \
             UPDATE comments SET like_count = like_count - (SELECT count(*) FROM change) \
             WHERE id = $1 RETURNING like_count"
        });
        self.all::<(i64,)>(query.bind(like.comment_id).bind(user)).await[0].0
    }

    async fn rate(&self, user: &str, game: &str, stars: i32) -> Vec<i64> {
        let query = query_as(
            "WITH old AS (SELECT stars FROM ratings WHERE game_id = $1 AND user_id = $2), new AS ( \
               INSERT INTO ratings VALUES ($1, $2, $3) ON CONFLICT (game_id, user_id) DO UPDATE SET stars = $3 \
             ) UPDATE games SET star_counts = ARRAY( \
               SELECT star_counts[n] + (n = $3)::int - (n IS NOT DISTINCT FROM (TABLE old))::int \
               FROM generate_series(1, 5) n \
             ) WHERE id = $1 RETURNING star_counts",
        );
        self.all::<(Vec<i64>,)>(query.bind(game).bind(user).bind(stars)).await.remove(0).0
    }

    async fn comment(&self, user: &str, game: &str, text: &str) -> i64 {
        let query = query_as(
            "WITH game AS (UPDATE games SET comment_count = comment_count + 1 WHERE id = $1 RETURNING id) \
             INSERT INTO comments SELECT nextval('comment_ids'), id, $2, $3, 0, public.micros(now()) \
             FROM game RETURNING id",
        );
        self.all::<(i64,)>(query.bind(game).bind(user).bind(text)).await[0].0
    }

    async fn view(&self, game: &str) -> i64 {
        let query = query_as(
            "UPDATE games SET popularity = popularity + 1 WHERE id = $1 RETURNING popularity",
        );
        self.all::<(i64,)>(query.bind(game)).await[0].0
    }
}
