//! The rules for an article's fields, the same when it is posted and when it is edited.

use plaudit_keys::ArticleId;
use plaudit_server::{Error, field};
use url::Url;

pub(crate) fn article_id(id: i64) -> Result<ArticleId, Error> {
    field::number("article_id", id)
}

pub(crate) fn title(title: &str) -> Result<&str, Error> {
    field::text("title", title, 500)
}

pub(crate) fn text(text: &str) -> Result<&str, Error> {
    field::any_text("text", text, 40_000)
}

/// Empty, or what a browser takes for an absolute http or https URL wherever it stands.
pub(crate) fn link(link: &str) -> Result<&str, Error> {
    let is_web = |(scheme, _): (&str, _)| {
        ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
    };
    let link = field::any_text("link", link, 4_096)?;
    if link.is_empty()
        || link.trim_start().split_once("://").is_some_and(is_web) && Url::parse(link).is_ok()
    {
        Ok(link)
    } else {
        Err(Error::invalid("link", "must be an http or https URL"))
    }
}
