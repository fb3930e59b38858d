//! `CommentService` and `RatingService`: threads of comments on games, and star ratings. It touches
//! only the game partitions.
//!
//! `thread` has what comments are on any subject: replies, likes and heat. `review` adds what
//! only games have: stars, pins, locks and the reviewed shelf.

mod delete;
mod fields;
mod get;
mod like;
mod lists;
mod pin;
mod post;
mod rating;
mod refusal;
mod review;
mod service;
mod sources;
mod thread;
mod traces;
mod update;

use plaudit_api::v1::{
    comment_service_server::CommentServiceServer, rating_service_server::RatingServiceServer,
};
use plaudit_server::{Services, add_service};
use plaudit_store::{Archived, Quota, Schema, Store};
use tokio_util::sync::CancellationToken;

pub use post::{Author, Draft};
pub use thread::BaseLikes;

/// How comments are kept in Postgres.
pub const SCHEMA: Schema = Schema {
    tables: thread::TABLES,
    sources: sources::ALL,
    checks: &[include_str!("thread/check_threads.sql"), include_str!("check_reviews.sql")],
    archived: &[
        Archived { table: "comments", game_column: Some("game_id") },
        Archived { table: "comment_likes", game_column: None },
        Archived { table: "comment_repliers", game_column: None },
    ],
    traces: traces::ALL,
};

/// Adds both services. Each user may post `quota`, and streams end once `stopping` is cancelled.
pub fn register(
    services: &mut Services,
    store: Store,
    quota: Option<Quota>,
    stopping: CancellationToken,
) {
    add_service!(services, CommentServiceServer::new(service::Comments::new(store.clone(), quota)));
    add_service!(services, RatingServiceServer::new(rating::Ratings::new(store, stopping)));
}
