use std::sync::Arc;

/// What store operations return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the stores could not do something. It is cheap to clone, since a whole batch shares it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A store is down, slow or changing hands. A write may have been made.
    #[error("{0}")]
    Unavailable(Arc<str>),
    /// Redis is at `maxmemory` and refused a write whole.
    #[error("Redis is out of memory")]
    Full,
    /// Too many calls are waiting, and this one was not started.
    #[error("too many calls are waiting for the stores")]
    Overloaded,
    /// The user has spent a [`Quota`](crate::Quota), and must wait this long.
    #[error("the user is writing too fast")]
    Limited(std::time::Duration),
    /// The user is being erased.
    #[error("the user is being erased")]
    Blocked,
    /// The partition has no epoch on this Redis yet.
    #[error("the partition is being opened")]
    Unopened,
    /// The stores are set up in a way that an operator must change.
    #[error("{0}")]
    Setup(Arc<str>),
    /// A script, a query or stored data is not what this release expects.
    #[error("{0}")]
    Bug(Arc<str>),
}

impl Error {
    pub(crate) fn unavailable(cause: impl Into<Arc<str>>) -> Self {
        Self::Unavailable(cause.into())
    }

    pub(crate) fn setup(cause: impl Into<Arc<str>>) -> Self {
        Self::Setup(cause.into())
    }

    pub(crate) fn bug(cause: impl Into<Arc<str>>) -> Self {
        Self::Bug(cause.into())
    }
}

impl From<redis::RedisError> for Error {
    fn from(error: redis::RedisError) -> Self {
        let cause = format!("Redis: {error}");
        match error.code() {
            Some("OOM") => Self::Full,
            Some("UNOPENED") => Self::Unopened,
            Some("ERR") if cause.contains("script") => Self::bug(cause),
            _ => Self::unavailable(cause),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(error) => {
                let cause = format!("Postgres: {}", error.message());
                // Class 42 is a faulty statement, and class 22 a faulty value.
                let code = error.code().unwrap_or_default();
                if code.starts_with("42") || code.starts_with("22") {
                    Self::bug(cause)
                } else {
                    Self::unavailable(cause)
                }
            }
            sqlx::Error::PoolTimedOut => Self::unavailable("Postgres: no connection in time"),
            error => Self::unavailable(format!("Postgres: {error}")),
        }
    }
}

impl From<rmp_serde::decode::Error> for Error {
    fn from(error: rmp_serde::decode::Error) -> Self {
        Self::bug(format!("unreadable data in Redis: {error}"))
    }
}

impl From<rmp_serde::encode::Error> for Error {
    fn from(error: rmp_serde::encode::Error) -> Self {
        Self::bug(format!("unwritable data for Redis: {error}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::bug(format!("unexpected JSON: {error}"))
    }
}
