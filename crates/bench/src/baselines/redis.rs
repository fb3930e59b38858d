//! One command at a time, on a multiplexed connection. A group's page may be a minute old.

use std::collections::HashMap;

use plaudit_api::{Encoded, v1};
use redis::{
    AsyncConnectionConfig, Cmd, FromRedisValue, Pipeline, aio::MultiplexedConnection,
    io::tcp::TcpSettings,
};
use sqlx::{AssertSqlSafe, query_as};

use super::{
    ArticleRow, CommentRow, Design, offset,
    postgres::{self, ARTICLE, COMMENT},
};

pub(super) struct Plain(MultiplexedConnection);

/// A command, with arguments of any type.
macro_rules! command {
    ($name:expr $(, $arg:expr)*) => {{
        let mut command = redis::cmd($name);
        $(command.arg($arg);)*
        command
    }};
}

/// A hash's fields, each of which is taken once.
struct Hash(HashMap<String, String>);

impl Hash {
    fn text(&mut self, field: &str) -> String {
        self.0.remove(field).unwrap()
    }

    fn number(&mut self, field: &str) -> i64 {
        self.text(field).parse().unwrap()
    }
}

impl Plain {
    /// Copies the data from the plain design in Postgres.
    pub async fn load(url: &str, source: postgres::Plain) -> Self {
        let server: redis::ConnectionInfo = url.parse().unwrap();
        let client =
            redis::Client::open(server.set_tcp_settings(TcpSettings::default().set_nodelay(true)));
        let patient = AsyncConnectionConfig::new().set_response_timeout(None);
        let plain = Self(
            client.unwrap().get_multiplexed_async_connection_with_config(&patient).await.unwrap(),
        );

        let articles = query_as(AssertSqlSafe(format!("SELECT {ARTICLE}, 0 FROM articles")));
        plain.fill(source.all(articles).await, add_article).await;
        let comments = query_as(AssertSqlSafe(format!("SELECT {COMMENT}, false FROM comments")));
        plain.fill(source.all(comments).await, |row, pipe| pipe.extend(add_comment(row))).await;
        let marks = query_as(
            "SELECT 'up:' || article_id, user_id FROM votes \
             UNION ALL SELECT 'likes:' || comment_id, user_id FROM likes",
        );
        let add_mark = |(set, user): &(String, String), pipe: &mut Vec<_>| {
            pipe.push(command!("SADD", set, user))
        };
        plain.fill(source.all(marks).await, add_mark).await;
        let add_game = |(id,): &(String,), pipe: &mut Vec<_>| {
            pipe.push(command!(
                "HSET",
                format!("game:{id}"),
                &["1", "0", "2", "0", "3", "0", "4", "0", "5", "0"]
            ));
            pipe.push(command!("ZADD", "popular", 0, id));
        };
        plain.fill(source.all(query_as("SELECT id FROM games")).await, add_game).await;
        plain.run::<()>(command!("SET", "comment_ids", 100_000_000)).await;
        plain
    }

    async fn fill<Row>(&self, rows: Vec<Row>, add: impl Fn(&Row, &mut Vec<Cmd>)) {
        for rows in rows.chunks(5_000) {
            let (mut commands, mut pipeline) = (Vec::new(), Pipeline::new());
            for row in rows {
                add(row, &mut commands);
            }
            for command in commands {
                pipeline.add_command(command).ignore();
            }
            pipeline.exec_async(&mut self.0.clone()).await.unwrap();
        }
    }

    async fn run<T: FromRedisValue>(&self, command: Cmd) -> T {
        command.query_async(&mut self.0.clone()).await.unwrap()
    }

    async fn page(&self, list: &str, page: i32, size: i64) -> Vec<i64> {
        self.run(command!("ZREVRANGE", list, offset(page, size), offset(page, size) + size - 1))
            .await
    }

    async fn has(&self, set: &str, id: i64, user: &str) -> bool {
        !user.is_empty() && self.run(command!("SISMEMBER", format!("{set}:{id}"), user)).await
    }
}

fn add_article(
    (id, title, link, author, groups, votes, score, time, _): &ArticleRow,
    pipe: &mut Vec<Cmd>,
) {
    let texts =
        [("title", title), ("link", link), ("author", author), ("groups", &groups.join(","))];
    pipe.push(command!("HSET", format!("article:{id}"), &texts, "votes", votes, "time", time));
    pipe.push(command!("ZADD", "score", score, id));
    pipe.push(command!("ZADD", "time", time, id));
    pipe.extend(groups.iter().map(|group| command!("SADD", format!("group:{group}"), id)));
}

fn add_comment((id, game, author, text, likes, time, _): &CommentRow) -> [Cmd; 2] {
    [
        command!(
            "HSET",
            format!("comment:{id}"),
            "author",
            author,
            "text",
            text,
            "likes",
            likes,
            "time",
            time
        ),
        command!("ZADD", format!("hot:{game}"), likes, id),
    ]
}

impl Design for Plain {
    async fn articles(
        &self,
        user: &str,
        page: &v1::ListArticlesRequest,
    ) -> Encoded<v1::ListArticlesResponse> {
        let list = format!("score{}", page.group);
        let mut ids = self.page(&list, page.page, 25).await;
        if ids.is_empty() {
            let group = format!("group:{}", page.group);
            self.run::<()>(command!("ZINTERSTORE", &list, 2, group, "score", "AGGREGATE", "MAX"))
                .await;
            self.run::<()>(command!("EXPIRE", &list, 60)).await;
            ids = self.page(&list, page.page, 25).await;
        }
        let mut rows = Vec::new();
        for id in ids {
            let mut it = Hash(self.run(command!("HGETALL", format!("article:{id}"))).await);
            let vote = if self.has("up", id, user).await {
                1
            } else {
                -i32::from(self.has("down", id, user).await)
            };
            let groups = it.text("groups").split(',').map(String::from).collect();
            let (votes, time) = (it.number("votes"), it.number("time"));
            let score = time / 1_000_000 + 432 * votes;
            rows.push((
                id,
                it.text("title"),
                it.text("link"),
                it.text("author"),
                groups,
                votes,
                score,
                time,
                vote,
            ));
        }
        super::articles(rows)
    }

    async fn comments(
        &self,
        user: &str,
        page: &v1::ListCommentsRequest,
    ) -> Encoded<v1::ListCommentsResponse> {
        let mut rows = Vec::new();
        for id in self.page(&format!("hot:{}", page.game_id), page.page, 10).await {
            let mut it = Hash(self.run(command!("HGETALL", format!("comment:{id}"))).await);
            let (game, liked) = (page.game_id.clone(), self.has("likes", id, user).await);
            rows.push((
                id,
                game,
                it.text("author"),
                it.text("text"),
                it.number("likes"),
                it.number("time"),
                liked,
            ));
        }
        super::comments(rows)
    }

    async fn vote(&self, user: &str, id: i64, up: bool) -> (i64, i64) {
        assert!(self.run::<f64>(command!("ZSCORE", "time", id)).await > 0.0);
        let (from, to, sign) = if up { ("down", "up", 1) } else { ("up", "down", -1) };
        let (from, to) = (format!("{from}:{id}"), format!("{to}:{id}"));
        let moved: i64 = self.run(command!("SMOVE", from, &to, user)).await;
        let step = sign * (2 * moved + self.run::<i64>(command!("SADD", to, user)).await);
        let score = self.run(command!("ZINCRBY", "score", 432 * step, id)).await;
        (self.run(command!("HINCRBY", format!("article:{id}"), "votes", step)).await, score)
    }

    async fn like(&self, user: &str, like: &v1::LikeCommentRequest) -> i64 {
        let (id, comment) = (like.comment_id, format!("comment:{}", like.comment_id));
        assert!(self.run::<bool>(command!("EXISTS", &comment)).await);
        let (name, sign) = if like.liked() { ("SADD", 1) } else { ("SREM", -1) };
        let step = sign * self.run::<i64>(command!(name, format!("likes:{id}"), user)).await;
        self.run::<()>(command!("ZINCRBY", format!("hot:{}", like.game_id), step, id)).await;
        self.run(command!("HINCRBY", comment, "likes", step)).await
    }

    async fn rate(&self, user: &str, game: &str, stars: i32) -> Vec<i64> {
        let (ratings, counts) = (format!("ratings:{game}"), format!("game:{game}"));
        let old: Option<i32> = self.run(command!("HGET", &ratings, user)).await;
        self.run::<()>(command!("HSET", ratings, user, stars)).await;
        if let Some(old) = old {
            self.run::<()>(command!("HINCRBY", &counts, old, -1)).await;
        }
        self.run::<()>(command!("HINCRBY", &counts, stars, 1)).await;
        let by_stars: Vec<i64> = self.run(command!("HMGET", counts, &[1, 2, 3, 4, 5])).await;
        let total: i64 = by_stars.iter().zip(1..).map(|(count, stars)| count * stars).sum();
        let rank = 1_000_000 * (total + 30) / (by_stars.iter().sum::<i64>() + 10);
        self.run::<()>(command!("ZADD", "top_rated", rank, game)).await;
        by_stars
    }

    async fn comment(&self, user: &str, game: &str, text: &str) -> i64 {
        let counts = format!("game:{game}");
        assert!(self.run::<bool>(command!("EXISTS", &counts)).await);
        let id = self.run(command!("INCR", "comment_ids")).await;
        for command in add_comment(&(id, game.into(), user.into(), text.into(), 0, id, false)) {
            self.run::<()>(command).await;
        }
        self.run::<()>(command!("ZADD", format!("new:{game}"), id, id)).await;
        self.run::<()>(command!("ZADD", format!("comments:{user}"), id, id)).await;
        self.run::<()>(command!("HINCRBY", counts, "comments", 1)).await;
        id
    }

    async fn view(&self, game: &str) -> i64 {
        self.run::<f64>(command!("ZADD", "popular", "XX", "INCR", 1, game)).await;
        self.run(command!("HINCRBY", format!("game:{game}"), "popularity", 1)).await
    }
}
