//! What Plaudit is compared with. Each runs in a process of its own, behind Plaudit's own server,
//! layers and tokens. The plain designs keep only what the measured calls need: no `total_size`, no
//! page tokens, and none of the other orders of a list.

mod ceiling;
mod postgres;
mod redis;

use std::{convert::Infallible, sync::Arc};

use anyhow::anyhow;
use plaudit_api::{Encoded, v1};
use plaudit_server::{Edge, Health, Identified, Services, Tokens, reply};
use plaudit_testkit::{Rpc, SECRET};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Status, body::Body, server::Grpc};
use tonic_prost::ProstCodec;
use tower::service_fn;

pub const NAMES: [&str; 3] = ["plain-redis", "plain-postgres", "ceiling"];
pub const TABLES: &str = include_str!("tables.sql");

/// One way to answer the hot calls. A `user` is empty for a reader with no token.
trait Design: Send + Sync + 'static {
    fn articles(
        &self,
        user: &str,
        request: &v1::ListArticlesRequest,
    ) -> impl Future<Output = Encoded<v1::ListArticlesResponse>> + Send;
    fn comments(
        &self,
        user: &str,
        request: &v1::ListCommentsRequest,
    ) -> impl Future<Output = Encoded<v1::ListCommentsResponse>> + Send;
    /// Returns the upvotes and the score.
    fn vote(&self, user: &str, id: i64, up: bool) -> impl Future<Output = (i64, i64)> + Send;
    /// Returns the likes.
    fn like(&self, user: &str, like: &v1::LikeCommentRequest) -> impl Future<Output = i64> + Send;
    /// Returns the ratings by stars.
    fn rate(&self, user: &str, game: &str, stars: i32) -> impl Future<Output = Vec<i64>> + Send;
    /// Returns the ID.
    fn comment(&self, user: &str, game: &str, text: &str) -> impl Future<Output = i64> + Send;
    /// Returns the popularity.
    fn view(&self, game: &str) -> impl Future<Output = i64> + Send;
}

/// Serves the design with one of the [`NAMES`], on the stores in the `PLAUDIT_*` variables.
pub async fn serve(name: &str) -> anyhow::Result<()> {
    let variable = |name| std::env::var(format!("PLAUDIT_{name}")).unwrap();
    let postgres = async || postgres::Plain::connect(&variable("DATABASE_URL")).await;
    let services = match name {
        "plain-postgres" => routes(postgres().await),
        "plain-redis" => routes(redis::Plain::load(&variable("REDIS_URL"), postgres().await).await),
        _ => routes(ceiling::Constant::like(&postgres().await).await),
    };
    let rate_limits = variable("RATE_LIMITS").parse().unwrap();
    let edge = Edge { rate_limits, ..Edge::new(Tokens::new(Some(SECRET), None).unwrap()) };
    let (health, never) = (Health::of(&services).await, CancellationToken::new());
    let listener = TcpListener::bind(variable("LISTEN")).await.unwrap();
    let server =
        plaudit_server::serve(listener, services, edge, &health, &mut Registry::default(), &never);
    server.unwrap().await.map_err(|error| anyhow!(error))
}

fn routes(design: impl Design) -> Services {
    let (design, mut services) = (Arc::new(design), Services::default());
    let handler = service_fn(move |request| answer(design.clone(), request));
    for service in [
        "plaudit.v1.RankingService",
        "plaudit.v1.ArticleService",
        "plaudit.v1.CommentService",
        "plaudit.v1.RatingService",
        "plaudit.v1.GameService",
    ] {
        services.route(service, handler.clone());
    }
    services
}

async fn answer(
    design: Arc<impl Design>,
    call: http::Request<Body>,
) -> Result<http::Response<Body>, Infallible> {
    macro_rules! unary {
        ($($request:ident => |$user:pat_param, $message:ident| $answer:expr,)*) => {
            match call.uri().path() {
                $(v1::$request::PATH => {
                    let handler = service_fn(|request: Request<v1::$request>| async {
                        let request = request;
                        let $user = request.viewer().map_or("", |user| user.as_str());
                        let $message = request.get_ref();
                        reply($answer)
                    });
                    Box::pin(Grpc::new(ProstCodec::default()).unary(handler, call)).await
                })*
                _ => Status::unimplemented("not a hot call").into_http(),
            }
        };
    }
    Ok(unary! {
        ListArticlesRequest => |user, request| design.articles(user, request).await,
        ListCommentsRequest => |user, request| design.comments(user, request).await,
        VoteArticleRequest => |user, cast| {
            let (upvotes, score) = design.vote(user, cast.article_id, cast.vote() == v1::Vote::Up).await;
            v1::VoteArticleResponse { votes: upvotes, upvotes, downvotes: 0, score, my_vote: cast.vote }
        },
        LikeCommentRequest => |user, like| {
            v1::LikeCommentResponse { like_count: design.like(user, like).await, my_like: like.liked() }
        },
        RateGameRequest => |user, rate| {
            let star_counts = design.rate(user, &rate.game_id, rate.stars).await;
            let (game_id, my_stars) = (rate.game_id.clone(), Some(rate.stars));
            let rating_count = star_counts.iter().sum();
            let rating = v1::Rating { game_id, rating_count, star_counts, my_stars, ..Default::default() };
            v1::RateGameResponse { rating: Some(rating) }
        },
        PostCommentRequest => |user, post| {
            let id = design.comment(user, &post.game_id, &post.text).await;
            let row = (id, post.game_id.clone(), user.to_owned(), post.text.clone(), 0, 1, false);
            v1::PostCommentResponse { comment: Some(comment(row)) }
        },
        RecordViewRequest => |_, view| {
            v1::RecordViewResponse { popularity: design.view(&view.game_id).await }
        },
    })
}

/// ID, title, link, author, groups, votes, score, time and the reader's vote.
type ArticleRow = (i64, String, String, String, Vec<String>, i64, i64, i64, i32);
/// ID, game, author, text, likes, time and whether the reader likes it.
type CommentRow = (i64, String, String, String, i64, i64, bool);

fn articles(rows: Vec<ArticleRow>) -> Encoded<v1::ListArticlesResponse> {
    let article = |(id, title, link, author, groups, votes, score, time, vote): ArticleRow| {
        let time = Some(plaudit_api::timestamp(time));
        let my_vote =
            [v1::Vote::Down, v1::Vote::None, v1::Vote::Up][(vote + 1).unsigned_abs() as usize];
        v1::Article {
            id,
            title,
            link,
            author,
            groups,
            votes,
            score,
            upvotes: votes,
            create_time: time,
            update_time: time,
            vote_close_time: time,
            my_vote: my_vote.into(),
            ..Default::default()
        }
    };
    let articles = rows.into_iter().map(article).collect();
    Encoded::new(&v1::ListArticlesResponse { articles, ..Default::default() })
}

fn comment((id, game_id, author, text, like_count, time, my_like): CommentRow) -> v1::Comment {
    let time = Some(plaudit_api::timestamp(time));
    let (create_time, update_time) = (time, time);
    v1::Comment {
        id,
        game_id,
        author,
        text,
        like_count,
        my_like,
        create_time,
        update_time,
        ..Default::default()
    }
}

fn comments(rows: Vec<CommentRow>) -> Encoded<v1::ListCommentsResponse> {
    let comments = rows.into_iter().map(comment).collect();
    Encoded::new(&v1::ListCommentsResponse { comments, ..Default::default() })
}

/// How many items come before a page.
fn offset(page: i32, size: i64) -> i64 {
    i64::from(page.max(1) - 1) * size
}
