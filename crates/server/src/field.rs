//! Turns a request's fields into valid values, or into an error that names the field.

use std::str::FromStr;

use plaudit_keys::text::{self, Invalid};

use crate::Error;

/// The most characters in a badge.
pub const MAX_BADGE: usize = 64;
const MAX_BATCH: usize = 100;
const MAX_REQUEST_ID: usize = 128;

/// A textual ID or name.
pub fn parse<T: FromStr<Err = Invalid>>(name: &'static str, value: &str) -> Result<T, Error> {
    value.parse().map_err(|invalid| Error::invalid(name, invalid))
}

/// A numeric ID, or stars.
pub fn number<N, T: TryFrom<N, Error = Invalid>>(name: &'static str, value: N) -> Result<T, Error> {
    value.try_into().map_err(|invalid| Error::invalid(name, invalid))
}

/// A textual ID or name that may be left empty.
pub fn parse_if_set<T: FromStr<Err = Invalid>>(
    name: &'static str,
    value: &str,
) -> Result<Option<T>, Error> {
    (!value.is_empty()).then(|| parse(name, value)).transpose()
}

/// Text that must say something, in at most `limit` characters.
pub fn text<'a>(name: &'static str, value: &'a str, limit: usize) -> Result<&'a str, Error> {
    text::required(value, limit).map_err(|invalid| Error::invalid(name, invalid))
}

/// Text that may be empty, in at most `limit` characters.
pub fn any_text<'a>(name: &'static str, value: &'a str, limit: usize) -> Result<&'a str, Error> {
    text::optional(value, limit).map_err(|invalid| Error::invalid(name, invalid))
}

/// A `request_id`; empty for none.
pub fn request_id(value: &str) -> Result<&str, Error> {
    any_text("request_id", value, MAX_REQUEST_ID)
}

/// An `optional` field that must be set.
pub fn required<T>(name: &'static str, value: Option<T>) -> Result<T, Error> {
    value.ok_or_else(|| Error::invalid(name, "is required"))
}

/// A value of an enum.
pub fn choice<T: TryFrom<i32>>(name: &'static str, value: i32) -> Result<T, Error> {
    value.try_into().map_err(|_| Error::invalid(name, format_args!("has no value {value}")))
}

/// The IDs of a batch.
pub fn batch<V, T>(
    name: &'static str,
    values: &[V],
    parse: impl Fn(&'static str, &V) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    if values.len() > MAX_BATCH {
        return Err(Error::invalid(name, format_args!("must have at most {MAX_BATCH} IDs")));
    }
    values.iter().map(|value| parse(name, value)).collect()
}

/// Gives `stored` the value of an optional field, if that is set. Returns whether it changed.
pub fn set<T: PartialEq>(stored: &mut T, value: Option<T>) -> bool {
    value.filter(|value| value != stored).map(|value| *stored = value).is_some()
}
