//! `CommentService` and `RatingService`: threads of comments on games, and star ratings. It touches
//! only the game partitions.
//!
//! `thread` has what comments are on any subject: replies, likes and heat. `reviews.lua` adds what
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
mod service;
mod sources;
mod thread;
mod update;

use plaudit_api::v1::{
    comment_service_server::CommentServiceServer, rating_service_server::RatingServiceServer,
};
use plaudit_server::{Services, add_service};
use plaudit_store::{Module, Schema, Store};
use tokio_util::sync::CancellationToken;

/// How comments are kept in Postgres.
pub const SCHEMA: Schema = Schema {
    tables: thread::TABLES,
    sources: sources::ALL,
    checks: &[include_str!("thread/check_threads.sql"), include_str!("check_reviews.sql")],
};

/// The Lua modules of this crate's scripts.
const LUA: &[&[Module]] = &[
    plaudit_catalog::LUA,
    &[
        Module { name: "threads", source: include_str!("thread/threads.lua") },
        Module { name: "reviews", source: include_str!("reviews.lua") },
    ],
];

/// Adds both services. Their streams end once `stopping` is cancelled.
pub fn register(services: &mut Services, store: Store, stopping: CancellationToken) {
    add_service!(services, CommentServiceServer::new(service::Comments::new(store.clone())));
    add_service!(services, RatingServiceServer::new(rating::Ratings::new(store, stopping)));
}
