//! Tests of the whole system, through real gRPC clients against real Redis and Postgres.

mod access;
mod accounts;
mod backup;
mod cache;
mod calls;
mod counts;
mod draining;
mod expiry;
mod faults;
mod flush;
mod games;
mod import;
mod input;
mod kept_pages;
mod limits;
mod links;
mod logs;
mod long_lists;
mod model;
mod outside;
mod overload;
mod pages;
mod program;
mod provider;
mod recovery;
mod sizes;
mod telemetry;
mod tls;
mod topologies;
mod verify;
mod watch;
mod writers;

/// What nearly every test uses.
mod prelude {
    pub use std::time::Duration;

    pub use futures_util::future::join_all;
    use futures_util::{StreamExt, stream};
    pub use plaudit_api::v1::{self, ArticleOrder, CommentOrder, GameOrder, Shelf, Vote};
    pub use plaudit_keys::{Keyed, Partition, schema};
    pub use plaudit_testkit::{requests::*, *};
    pub use tonic::Code;

    /// The program under test.
    pub const PLAUDIT: &str = env!("CARGO_BIN_EXE_plaudit");

    /// All that it can serve apart.
    pub const TARGETS: [&str; 5] = ["articles", "groups", "comments", "games", "writeback"];

    /// The IDs of articles, comments or games.
    macro_rules! ids {
        ($items:expr) => {
            $items.into_iter().map(|item| item.id).collect::<Vec<_>>()
        };
    }
    pub(crate) use ids;

    /// The one key of a family in the articles' partition.
    pub fn key(family: &Keyed<()>) -> String {
        family.name(&()).key(Partition::Articles)
    }

    /// So many different users.
    pub fn crowd(site: &Client, size: usize) -> Vec<Client> {
        (0..size).map(|n| site.user(&format!("user-{n}"))).collect()
    }

    /// Like `join_all`, for so many calls that a slow machine would shed some if they came at once.
    pub async fn in_turn<Call: Future>(calls: impl Iterator<Item = Call>) -> Vec<Call::Output> {
        stream::iter(calls).buffered(256).collect().await
    }

    /// Creates the game `g` with so many comments by `ada`, and returns their IDs, oldest first.
    pub async fn game_with_comments(site: &Client, count: usize) -> Vec<i64> {
        site.admin().call(game("g")).await;
        let ada = site.user("ada");
        let mut ids = in_turn((0..count).map(|_| ada.say(comment("g", "Words")))).await;
        ids.sort_unstable();
        ids
    }

    /// Every unary or streaming call of the API, as its path and whether it streams.
    pub fn every_call() -> Vec<(String, bool)> {
        let files =
            <prost_types::FileDescriptorSet as prost::Message>::decode(plaudit_api::DESCRIPTORS)
                .unwrap()
                .file;
        let services = files.iter().flat_map(|file| &file.service);
        let calls =
            services.flat_map(|service| service.method.iter().map(move |method| (service, method)));
        calls
            .map(|(service, method)| {
                (
                    format!("/plaudit.v1.{}/{}", service.name(), method.name()),
                    method.server_streaming(),
                )
            })
            .collect()
    }

    /// An HTTP/2 connection with no gRPC client on it, which would mend or refuse odd calls.
    pub async fn bare_connection(site: &Client) -> h2::client::SendRequest<prost::bytes::Bytes> {
        let connection = tokio::net::TcpStream::connect(("127.0.0.1", site.port)).await.unwrap();
        let (client, connection) = h2::client::handshake(connection).await.unwrap();
        tokio::spawn(connection);
        client
    }

    pub fn bare_request<R: Rpc>() -> http::request::Builder {
        http::Request::post(format!("http://plaudit{}", R::PATH))
            .header("content-type", "application/grpc")
    }

    pub fn reversed<T: Clone>(items: &[T]) -> Vec<T> {
        items.iter().rev().cloned().collect()
    }

    pub fn no_comment() -> Refused {
        Refused::new(Code::NotFound, "COMMENT_NOT_FOUND")
    }

    pub fn unavailable() -> Refused {
        Refused::new(Code::Unavailable, "STORE_UNAVAILABLE")
    }
}
