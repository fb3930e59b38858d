use std::{
    convert::Infallible,
    future::{Ready, ready},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::{Duration, Instant},
};

use futures_util::future::Either;
use http::{Request, Response};
use plaudit_keys::UserId;
use plaudit_store::Quota;
use quick_cache::sync::Cache;
use tonic::body::Body;
use tower::Service;

use crate::{Caller, Error};

const MAX_USERS: usize = 200_000;

/// Limits each user's calls of some kind through this process, with no round trip.
#[derive(Clone)]
pub(crate) struct Throttle<S> {
    users: Option<Arc<Users>>,
    inner: S,
}

struct Users {
    quota: Quota,
    /// Whether the call with this path counts.
    counts: fn(&str) -> bool,
    started: Instant,
    /// Microseconds after `started` at which each user's quota is whole again, as in a [`Quota`]'s key.
    whole_at: Cache<UserId, Arc<AtomicU64>>,
}

impl<S> Throttle<S> {
    pub fn new(quota: Option<Quota>, counts: fn(&str) -> bool, inner: S) -> Self {
        let users = quota.map(|quota| {
            Arc::new(Users {
                quota,
                counts,
                started: Instant::now(),
                whole_at: Cache::new(MAX_USERS),
            })
        });
        Self { users, inner }
    }
}

impl Users {
    fn spend(&self, caller: &Caller) -> Result<(), Error> {
        let Some(Quota { interval, period, .. }) = caller.quota(Some(self.quota)) else {
            return Ok(());
        };
        let now = u64::try_from(self.started.elapsed().as_micros()).unwrap_or_default();
        let after = |whole_at: u64| whole_at.max(now) + interval;
        let Ok::<_, Infallible>(whole_at) =
            self.whole_at.get_or_insert_with(&caller.user, || Ok(Arc::default()));
        match whole_at
            .fetch_update(Relaxed, Relaxed, |at| Some(after(at)).filter(|at| at - now <= period))
        {
            Ok(_) => Ok(()),
            Err(at) => Err(Error::limited(Duration::from_micros(after(at) - now - period))),
        }
    }
}

/// A call that is not named like a read counts, so a new write can't be forgotten.
pub(crate) fn is_write(path: &str) -> bool {
    let method = path.rsplit('/').next().unwrap_or_default();
    !["Get", "BatchGet", "List", "Watch"].iter().any(|verb| method.starts_with(verb))
}

/// Each of these flushes every partition.
pub(crate) fn is_about_an_account(path: &str) -> bool {
    path.starts_with("/plaudit.v1.AccountService/")
}

impl<S: Service<Request<Body>, Response = Response<Body>>> Service<Request<Body>> for Throttle<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if let (Some(users), Some(caller)) =
            (&self.users, request.extensions().get::<Arc<Caller>>())
            && (users.counts)(request.uri().path())
            && let Err(error) = users.spend(caller)
        {
            return Either::Right(ready(Ok(super::refuse(error))));
        }
        Either::Left(self.inner.call(request))
    }
}
