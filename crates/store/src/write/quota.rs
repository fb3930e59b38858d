//! Limits how fast a user writes, across all replicas of a service.
//!
//! A quota's key holds the time at which it is whole again. Each use moves that time on by one
//! interval, and is refused if it would then lie more than the period ahead.

use std::{num::NonZeroU32, time::Duration};

use plaudit_keys::{Partition, UserId, schema};

use super::{
    Origin, Transaction,
    cell::{Cell, Keeping},
};
use crate::{Error, Result, Store};

/// So many writes of one kind for each user in a period, all at once or spread out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    name: &'static str,
    /// Microseconds in which one use is earned back.
    pub interval: u64,
    /// Microseconds in which all are.
    pub period: u64,
}

impl Quota {
    /// `count` writes called `name` in each `period`.
    pub fn new(name: &'static str, count: NonZeroU32, period: Duration) -> Self {
        let period = period.as_micros().try_into().unwrap_or(u64::MAX);
        Self { name, interval: period / u64::from(count.get()), period }
    }
}

impl Transaction<'_> {
    /// Uses up one of `user`'s quota, if there is one, or fails with [`Error::Limited`].
    pub fn spend(&mut self, user: &UserId, quota: Option<Quota>) -> Result<()> {
        let Some(Quota { name, interval, period }) = quota else { return Ok(()) };
        let (cell, now) =
            (Cell::Note(schema::QUOTA.name(&(user.clone(), name.into()))), self.now());
        let whole_at = self.read(cell.clone()).unwrap_or(now).max(now);
        let whole_at = whole_at.saturating_add_unsigned(interval);
        if whole_at.abs_diff(now) > period {
            return Err(Error::Limited(Duration::from_micros(whole_at.abs_diff(now) - period)));
        }
        self.set(cell, Some(&whole_at), Keeping::Until(whole_at));
        Ok(())
    }
}

impl Store {
    /// Uses up one of a quota that is kept in `partition`, for a write that is made in another.
    /// Returns the quota to give that write: none, or one that has nothing left. So the write can
    /// still answer a repeated request ID before it refuses.
    pub async fn spend(
        &self,
        partition: Partition,
        user: &UserId,
        quota: Quota,
    ) -> Result<Option<Quota>> {
        let (origin, user) = (Origin::User(user.clone()), user.clone());
        match self.write(partition, origin, move |it| it.spend(&user, Some(quota))).await {
            Err(Error::Limited(wait)) => {
                Ok(Some(Quota { period: 0, ..Quota::new(quota.name, NonZeroU32::MIN, wait) }))
            }
            outcome => outcome.map(|()| None),
        }
    }
}
