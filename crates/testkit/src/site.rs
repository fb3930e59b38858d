//! A whole installation for one test.

use std::ops::Deref;

use plaudit_api::v1;

use crate::{Client, Options, Replica, Stores};

/// What has become of the data that a test wrote, by the time it goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aging {
    /// It is only in Redis.
    None,
    /// It is in both stores.
    Flushed,
    /// It is flushed, and Redis has dropped everything that it may drop.
    Expired,
    /// It is flushed, and Redis has been wiped.
    Wiped,
}

/// Stores with every service running on them. It dereferences to an anonymous client.
pub struct Site {
    /// The services.
    pub services: Replica,
    /// The stores.
    pub stores: Stores,
    /// What [`Site::age`] does.
    pub aging: Aging,
}

impl Site {
    /// Starts the usual site.
    pub async fn start() -> Self {
        Self::with(Options::default()).await
    }

    /// Starts a site with these options.
    pub async fn with(options: Options) -> Self {
        let stores = Stores::start(options).await;
        Self { services: stores.replica().await, stores, aging: Aging::None }
    }

    /// Flushes, as an admin would.
    pub async fn flush(&self) -> v1::FlushResponse {
        let flushed = self.admin().call(v1::FlushRequest {}).await;
        assert_eq!(flushed.set_aside_count, 0, "{}", self.status().await.last_error);
        flushed
    }

    /// How the flushes stand.
    pub async fn status(&self) -> v1::GetStatusResponse {
        self.admin().call(v1::GetStatusRequest {}).await
    }

    /// Lets the data age as far as this run of an [`at_every_age`] test wants.
    pub async fn age(&self) {
        self.age_to(self.aging).await;
    }

    /// Lets the data age.
    pub async fn age_to(&self, aging: Aging) {
        if aging >= Aging::Flushed {
            self.flush().await;
        }
        match aging {
            Aging::Expired => self.stores.redis.expire().await,
            Aging::Wiped => self.stores.redis.wipe().await,
            Aging::None | Aging::Flushed => {}
        }
    }

    /// Flushes, and panics unless `verify` finds everything in order.
    pub async fn verify(&self) {
        self.flush().await;
        let mut differences = Vec::new();
        self.services
            .store
            .verify(|difference| differences.push(difference.to_string()))
            .await
            .unwrap();
        assert!(differences.is_empty(), "{differences:#?}");
    }

    /// Runs SQL; see [`Database::sql`].
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        self.stores.postgres.sql(sql).await
    }

    /// Changes history in Postgres, such as when something was posted, and has Redis forget the old.
    pub async fn rewrite(&self, sql: &str) {
        self.flush().await;
        self.sql(sql).await;
        self.stores.redis.wipe().await;
    }
}

impl Deref for Site {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.services
    }
}

/// Runs a story on an empty site once for each [`Aging`], which applies wherever it calls
/// [`Site::age`].
pub async fn at_every_age(story: impl AsyncFn(&Site)) {
    let mut site = Site::start().await;
    for aging in [Aging::None, Aging::Flushed, Aging::Expired, Aging::Wiped] {
        println!("with aging {aging:?}");
        site.aging = aging;
        story(&site).await;
        site.rewrite(include_str!("empty.sql")).await;
    }
}
