use std::str::FromStr;

use plaudit_store::Quota;

/// How fast each user may write. Admins have no limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RateLimits {
    /// Articles posted, through all replicas together.
    pub posts: Option<Quota>,
    /// Comments and replies posted, through all replicas together.
    pub comments: Option<Quota>,
    /// Writes of any kind, through each process.
    pub actions: Option<Quota>,
    /// Exports and erasures of an account, through each process.
    pub accounts: Option<Quota>,
}

impl RateLimits {
    /// More than a person does, and less than a script would.
    pub const DEFAULT: &str = "posts=20/10m,comments=60/5m,actions=300/1m,accounts=5/1h";
}

/// Reads `off`, or any of the settings in [`RateLimits::DEFAULT`], each of which may be `off` too.
impl FromStr for RateLimits {
    type Err = String;

    fn from_str(settings: &str) -> Result<Self, String> {
        let mut limits = Self::default();
        if settings.trim().eq_ignore_ascii_case("off") {
            return Ok(limits);
        }
        for setting in Self::DEFAULT.split(',').chain(settings.split(',')) {
            let wrong = || format!("`{setting}` is not `off` or like one of {}", Self::DEFAULT);
            let (name, rate) = setting.trim().split_once('=').ok_or_else(wrong)?;
            let (name, limit) = match name {
                "posts" => ("posts", &mut limits.posts),
                "comments" => ("comments", &mut limits.comments),
                "actions" => ("actions", &mut limits.actions),
                "accounts" => ("accounts", &mut limits.accounts),
                _ => return Err(wrong()),
            };
            *limit = if rate == "off" { None } else { Some(quota(name, rate).ok_or_else(wrong)?) };
        }
        Ok(limits)
    }
}

fn quota(name: &'static str, rate: &str) -> Option<Quota> {
    let (count, period) = rate.split_once('/')?;
    let period = humantime::parse_duration(period)
        .ok()
        .filter(|it| (1..=366 * 86_400).contains(&it.as_secs()))?;
    Some(Quota::new(name, count.parse().ok()?, period))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_named_keeps_its_default() {
        let default: RateLimits = RateLimits::DEFAULT.parse().unwrap();
        let changed: RateLimits = "posts=2/1s, actions=off".parse().unwrap();
        assert_eq!(
            (changed.posts.unwrap().interval, changed.comments, changed.actions),
            (500_000, default.comments, None)
        );
        for wrong in ["", "on", "votes=1/1s", "posts=0/1s", "posts=1/0s", "posts=1"] {
            assert!(wrong.parse::<RateLimits>().is_err(), "{wrong}");
        }
    }
}
