//! Reads a row's fields as values. What could mean two things is refused.

use super::columns::Columns;

/// One row's fields.
pub(super) struct Row(Vec<(&'static str, String)>);

impl Row {
    /// `cells` has one entry for each field: `None` if the file has no column for it.
    pub fn new(columns: &Columns, cells: Vec<Option<String>>) -> Self {
        let fields = columns.names().zip(cells).zip(columns.constants()).filter_map(
            |((name, cell), constant)| {
                // Databases write this for a null, in any column.
                let cell = cell.map(|cell| if cell == "\\N" { String::new() } else { cell });
                let constant =
                    constant.filter(|_| cell.as_ref().is_none_or(|cell| cell.trim().is_empty()));
                Some((name, constant.cloned().or(cell)?))
            },
        );
        Self(fields.collect())
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, cell)| cell.len()).sum()
    }

    /// A field as it stands; `None` if the file has no column for it.
    pub fn cell(&self, field: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == field).map(|(_, cell)| cell.as_str())
    }

    /// A field as it stands, or empty.
    pub fn text(&self, field: &str) -> String {
        self.cell(field).unwrap_or_default().to_owned()
    }

    /// A field without white space around it; `None` if nothing is left.
    pub fn word(&self, field: &str) -> Option<&str> {
        self.cell(field).map(str::trim).filter(|word| !word.is_empty())
    }

    /// A field that is not text, where databases and spreadsheets have ways to write "nothing".
    pub fn value(&self, field: &str) -> Option<&str> {
        let is_nothing = |word: &str| {
            ["null", "none", "nan", "na", "n/a"].iter().any(|it| word.eq_ignore_ascii_case(it))
        };
        self.word(field).filter(|word| !is_nothing(word))
    }

    /// The source's own ID. A column of numbers with gaps is often saved as `12.0`.
    pub fn id(&self, field: &str) -> Option<&str> {
        let id = self.value(field)?;
        Some(id.strip_suffix(".0").filter(|whole| is_digits(whole)).unwrap_or(id))
    }

    /// A game's or a user's ID. Any text can be one, so `730.0` may or may not stand for `730`, and
    /// `NULL` for none.
    pub fn name(&self, field: &str) -> Result<Option<&str>, String> {
        match self.word(field) {
            Some(word) if word.strip_suffix(".0").is_some_and(is_digits) => Err(format!(
                "{field} {word:?} looks like a number that was saved with a point; save the column as text"
            )),
            Some(word) if word.eq_ignore_ascii_case("null") => Err(format!(
                "{field} {word:?} could be a name or stand for none; for none, leave the cell empty"
            )),
            word => Ok(word),
        }
    }

    pub fn number<N: TryFrom<i64>>(&self, field: &str) -> Result<Option<N>, String> {
        let parse = |word| {
            let number = whole_number(word)
                .and_then(|number| number.try_into().map_err(|_| "is out of range"));
            number.map_err(|problem| format!("{field} {word:?} {problem}"))
        };
        self.value(field).map(parse).transpose()
    }

    pub fn flag(&self, field: &str) -> Result<Option<bool>, String> {
        let parse = |word| match word {
            "1" => Ok(true),
            "0" => Ok(false),
            word => truth(word).ok_or_else(|| format!("{field} {word:?} is not true or false")),
        };
        self.value(field).map(parse).transpose()
    }

    /// `true` and `false` are five stars and one.
    pub fn stars(&self) -> Result<Option<i32>, String> {
        match self.value("stars").and_then(truth) {
            Some(recommended) => Ok(Some(if recommended { 5 } else { 1 })),
            None => self.number("stars"),
        }
    }

    /// A JSON or Postgres array, or names with commas, semicolons or bars between them.
    pub fn names(&self, field: &str) -> Result<Vec<String>, String> {
        let names = self.name(field)?.unwrap_or_default();
        let names = match names.strip_prefix('{').and_then(|names| names.strip_suffix('}')) {
            Some(inner)
                if inner.contains(['"', ':']) || inner.split(',').any(|it| it == "NULL") =>
            {
                return Err(format!(
                    "{field} {names:?} is not a plain list; write it as a JSON array"
                ));
            }
            inner => inner.unwrap_or(names),
        };
        if names.starts_with('[') {
            return serde_json::from_str(names)
                .map_err(|_| format!("{field} {names:?} is not a JSON array of names"));
        }
        Ok(names
            .split([',', ';', '|'])
            .filter(|name| !name.trim().is_empty())
            .map(String::from)
            .collect())
    }
}

fn truth(word: &str) -> Option<bool> {
    match &*word.to_ascii_lowercase() {
        "true" | "t" | "yes" | "y" => Some(true),
        "false" | "f" | "no" | "n" => Some(false),
        _ => None,
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads `4079`, `4079.0`, `4,079`, `4.079` and `4 079`. A count has no fraction, so a point before
/// three digits groups thousands, unless those digits are all zero and could be either.
fn whole_number(word: &str) -> Result<i64, &'static str> {
    const NOT_WHOLE: &str = "is not a whole number";
    if let Ok(plain) = word.parse() {
        return Ok(plain);
    }
    let digits = word.strip_prefix(['-', '\u{2212}']);
    let sign = if digits.is_some() { -1 } else { 1 };
    let digits = digits.or(word.strip_prefix('+')).unwrap_or(word);
    let marks: Vec<_> = digits.matches(|c: char| !c.is_ascii_digit()).collect();
    let mut groups: Vec<_> =
        digits.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    if !groups.iter().all(|group| is_digits(group)) {
        return Err(NOT_WHOLE);
    }
    let is_grouped = |groups: &[&str]| {
        groups[0].len() <= 3
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && marks[..groups.len() - 1].iter().all(|mark| *mark == marks[0])
    };
    let has_zero_fraction = matches!(marks.last(), Some(&("," | ".")))
        && groups[marks.len()].bytes().all(|digit| digit == b'0');
    match (has_zero_fraction, is_grouped(&groups)) {
        (true, true) if groups.len() == 2 => {
            return Err("could have decimals or thousands; write it with no separator");
        }
        (true, false) => groups.truncate(marks.len()),
        _ => {}
    }
    if groups.len() > 1 && !is_grouped(&groups) {
        return Err(NOT_WHOLE);
    }
    groups.concat().parse::<i64>().map(|number| sign * number).map_err(|_| "is out of range")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn what_is_no_count_or_could_be_two_is_refused() {
        for word in [
            "4.5",
            "4,5",
            "1,000",
            "1.000",
            "0.079",
            "12345,678",
            "1e3",
            "4,07",
            "1,234.567",
            "-",
            "4 stars",
            "9223372036854775808",
        ] {
            assert!(whole_number(word).is_err(), "{word}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_number_is_never_misread(
            units in 0..2_000_i64,
            scale in prop::sample::select(&[1, -1, 1_000, 1_000_003][..]),
            marks in prop::sample::select(&[("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")][..]),
            decimals in 0..4_usize,
        ) {
            let (number, (thousands, point)) = (units * scale, marks);
            let digits = number.abs().to_string();
            let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(|it| str::from_utf8(it).unwrap()).collect();
            let fraction = if decimals > 0 { point.to_owned() + &"0".repeat(decimals) } else { String::new() };
            let word = format!("{}{}{fraction}", if number < 0 { "-" } else { "" }, groups.join(thousands));
            let is_ambiguous = word.trim_start_matches('-').split_once([',', '.']).is_some_and(|(whole, rest)| rest == "000" && whole.len() <= 3 && whole != "0");
            prop_assert_eq!(whole_number(&word).ok(), (!is_ambiguous).then_some(number), "{}", word);
        }
    }
}
