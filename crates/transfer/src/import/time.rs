//! Reads times. One with no zone is in UTC.

use jiff::{
    SignedDuration, Timestamp,
    civil::DateTime,
    fmt::{rfc2822, strtime::BrokenDownTime},
    tz::Offset,
};

use super::cell::{Row, is_digits};

/// Dates in which the day and the month can't be taken for each other.
const DATES: [&str; 10] = [
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
];
const CLOCKS: [&str; 6] =
    ["", " %H:%M", " %H:%M:%S%.f", " %H:%M:%S%.f %z", " %I:%M %p", " %I:%M:%S %p"];

impl Row {
    /// `create_time` in microseconds since 1970; `None` if the file has no column for it.
    pub fn create_time(&self, format: Option<&str>) -> Result<Option<i64>, String> {
        let Some(cell) = self.cell("create_time").map(str::trim) else { return Ok(None) };
        parse(cell, format)
            .map(|time| Some(time.as_microsecond()))
            .map_err(|problem| format!("create_time {cell:?} {problem}"))
    }
}

fn parse(text: &str, format: Option<&str>) -> Result<Timestamp, String> {
    let time = match format {
        _ if text.is_empty() => return Err("is empty; give such rows one with --set create_time=TIME".into()),
        Some(format) => with_pattern(text, format).map_err(|_| format!("does not match --time-format {format:?}"))?,
        None => epoch(text).or_else(|| calendar(text)).ok_or(
            "is not an ISO date or a Unix time since 1973; say how to read it, as with --time-format '%d/%m/%Y %H:%M'",
        )?,
    };
    if time < Timestamp::UNIX_EPOCH || time > Timestamp::now() + SignedDuration::from_hours(24) {
        return Err(format!("would be {time}, which is before 1970 or in the future"));
    }
    Ok(time)
}

/// Seconds, milliseconds, microseconds or nanoseconds, told apart by their length. Anything shorter
/// could as well be a year, `20130815` or a spreadsheet's count of days.
fn epoch(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let places: usize = match whole.len() {
        _ if !is_digits(whole) || !is_digits(fraction) => return None,
        // Milliseconds in 1976, or `201308151105`.
        12 if whole.starts_with("19") || whole.starts_with("20") => return None,
        9..=11 => 6,
        12..=14 => 3,
        15..=17 => 0,
        18..=19 => return Timestamp::from_nanosecond(whole.parse().ok()?).ok(),
        _ => return None,
    };
    Timestamp::from_microsecond(format!("{whole}{fraction:0<places$.places$}").parse().ok()?).ok()
}

fn calendar(text: &str) -> Option<Timestamp> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let bare = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
    let iso = bare.parse::<DateTime>().ok().filter(|_| bare.contains(['-', 'T']));
    let mut patterns =
        DATES.iter().flat_map(|date| CLOCKS.iter().map(move |clock| format!("{date}{clock}")));
    iso.and_then(|time| Offset::UTC.to_timestamp(time).ok())
        .or_else(|| rfc2822::parse(text).ok().map(|time| time.timestamp()))
        // A year of two digits could be the day.
        .or_else(|| {
            patterns.find_map(|it| {
                with_pattern(bare, &it).ok().filter(|time| *time >= Timestamp::UNIX_EPOCH)
            })
        })
}

fn with_pattern(text: &str, pattern: &str) -> Result<Timestamp, jiff::Error> {
    let parts = BrokenDownTime::parse(pattern, text)?;
    parts.to_timestamp().or_else(|_| Offset::UTC.to_timestamp(parts.to_datetime()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_time_are_that_time() {
        for text in [
            "1376564734",
            "1376564734.0",
            "1376564734,000",
            "1376564734000",
            "1376564734000000",
            "1376564734000000000",
            "2013-08-15T11:05:34Z",
            "2013-08-15T11:05:34",
            "2013-08-15 11:05:34.000",
            "2013-08-15 11:05:34 UTC",
            "2013-08-15 13:05:34+02",
            "2013-08-15T07:05:34-04:00",
            "2013-08-15 13:05:34 +0200",
            "2013/8/15 11:05:34",
            "15.08.2013 11:05:34",
            "Aug 15, 2013 11:05:34 AM",
            "Thu, 15 Aug 2013 11:05:34 GMT",
        ] {
            assert_eq!(
                parse(text, None).map(Timestamp::as_microsecond),
                Ok(1_376_564_734_000_000),
                "{text}"
            );
        }
        for (text, format) in
            [("2013-08-15", None), ("15 August 2013", None), ("08/15/13", Some("%m/%d/%y"))]
        {
            assert_eq!(parse(text, format).map(Timestamp::as_second), Ok(1_376_524_800), "{text}");
        }
    }

    #[test]
    fn what_could_be_two_times_is_refused() {
        for text in [
            "01/02/2013",
            "01-02-2013",
            "13/08/15",
            "15.08.13",
            "20130815",
            "41501.46",
            "2013",
            "1.37656E+09",
            "20130815110534",
            "201308151105",
            "",
            "2013-08-15 11:05 EST",
        ] {
            assert!(parse(text, None).is_err(), "{text}");
        }
    }
}
