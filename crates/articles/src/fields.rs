//! The rules for an article's fields, the same when it is posted and when it is edited.

use plaudit_keys::ArticleId;
use plaudit_server::{Error, field};

pub(crate) fn article_id(id: i64) -> Result<ArticleId, Error> {
    field::number("article_id", id)
}

pub(crate) fn title(title: &str) -> Result<&str, Error> {
    field::text("title", title, 500)
}

pub(crate) fn text(text: &str) -> Result<&str, Error> {
    field::any_text("text", text, 40_000)
}
