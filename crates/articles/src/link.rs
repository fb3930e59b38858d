//! Which links are allowed, and which are the same.

use plaudit_keys::UserId;
use plaudit_server::{Error, field};
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

/// Parameters that only tell a site where a visitor came from, besides those that start with `utm_`.
const TRACKERS: &[&str] = &[
    "_ga", "_gl", "_hsenc", "_hsmi", "dclid", "fbclid", "gbraid", "gclid", "igshid", "mc_cid",
    "mc_eid", "mkt_tok", "msclkid", "ref_src", "ttclid", "twclid", "wbraid", "yclid",
];

/// Checks that a browser takes `link` for an absolute http or https URL wherever it stands, and
/// returns a hash that its other spellings share, to be filed in place of a user. `None` if it is empty.
pub(crate) fn identify(link: &str) -> Result<Option<UserId>, Error> {
    if field::any_text("link", link, 4_096)?.is_empty() {
        return Ok(None);
    }
    let is_web = |(scheme, _): (&str, _)| {
        ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
    };
    let url =
        Url::parse(link).ok().filter(|_| link.trim_start().split_once("://").is_some_and(is_web));
    let url = url.ok_or_else(|| Error::invalid("link", "must be an http or https URL"))?;
    field::parse("link", &format!("{:032x}", xxh3_128(essence(&url).as_bytes()))).map(Some)
}

/// Parsing has already lower-cased the host, put it in punycode and dropped a default port.
fn essence(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let is_kept = |parameter: &&str| {
        let name = parameter.split('=').next().unwrap_or_default().to_ascii_lowercase();
        !(parameter.is_empty() || name.starts_with("utm_") || TRACKERS.contains(&&*name))
    };
    format!(
        "{}:{}{}?{}#{}",
        host.strip_prefix("www.").unwrap_or(host),
        url.port().unwrap_or_default(),
        url.path().trim_end_matches('/'),
        url.query().unwrap_or_default().split('&').filter(is_kept).collect::<Vec<_>>().join("&"),
        url.fragment().unwrap_or_default(),
    )
}
