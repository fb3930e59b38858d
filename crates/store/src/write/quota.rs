use std::{num::NonZeroU32, time::Duration};

use plaudit_keys::{Partition, UserId};
use serde::{Serialize, de::IgnoredAny};
use serde_json::json;

use crate::{Error, Result, Store, WriteScript};

static SPEND: WriteScript<IgnoredAny, IgnoredAny> =
    WriteScript::new(include_str!("spend.lua"), &[]);

/// So many writes of one kind for each user in a period, all at once or spread out. `quotas.lua`
/// keeps to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
        match self.write(&SPEND, partition, &json!({ "user": user, "quota": quota })).await {
            Err(Error::Limited(wait)) => {
                Ok(Some(Quota { period: 0, ..Quota::new(quota.name, NonZeroU32::MIN, wait) }))
            }
            outcome => outcome.map(|_| None),
        }
    }
}
