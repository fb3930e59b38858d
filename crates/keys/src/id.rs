//! IDs that are valid once parsed.

use std::{borrow::Cow, fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{
    IdKind,
    text::{self, Invalid},
};

/// What tells the keys of one family apart.
pub trait Id {
    /// What it is made of.
    const KIND: IdKind;

    /// How it is spelled at the end of a key and as a member of a list. Spellings sort, byte by
    /// byte, as the IDs do.
    fn spell(&self) -> Cow<'_, str>;
}

/// Spells a numeric ID at a fixed width, since sorted sets break ties by bytes.
pub(crate) fn number(id: i64) -> String {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(id);
    ["0000000000000000".get(digits.len()..).unwrap_or_default(), digits].concat()
}

macro_rules! numeric_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(i64);

        impl $name {
            /// The ID with a number that Plaudit itself came up with, and so need not check.
            pub fn of(number: i64) -> Self {
                Self(number)
            }

            /// The number that the API shows.
            pub fn get(self) -> i64 {
                self.0
            }
        }

        impl TryFrom<i64> for $name {
            type Error = Invalid;

            fn try_from(id: i64) -> Result<Self, Invalid> {
                if id > 0 { Ok(Self(id)) } else { Err(Invalid::NotPositive) }
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(id: &str) -> Result<Self, Invalid> {
                id.parse::<i64>().map_err(|_| Invalid::NotPositive)?.try_into()
            }
        }

        impl TryFrom<String> for $name {
            type Error = Invalid;

            fn try_from(id: String) -> Result<Self, Invalid> {
                id.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                number(id.0)
            }
        }

        impl Id for $name {
            const KIND: IdKind = IdKind::Number;

            fn spell(&self) -> Cow<'_, str> {
                number(self.0).into()
            }
        }
    };
}

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident, $kind:ident, $parse:path) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            /// The text that the API shows.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(id: &str) -> Result<Self, Invalid> {
                $parse(id).map(Self)
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl Id for $name {
            const KIND: IdKind = IdKind::$kind;

            fn spell(&self) -> Cow<'_, str> {
                self.as_str().into()
            }
        }
    };
}

numeric_id!(
    /// An article's number.
    ArticleId
);
numeric_id!(
    /// A comment's number, unique across games.
    CommentId
);
numeric_id!(
    /// A stretch of 28 days, counted from 1970.
    Period
);
text_id!(
    /// A token's `sub`.
    UserId,
    User,
    opaque
);
text_id!(
    /// What the site calls a game.
    GameId,
    Text,
    opaque
);
text_id!(
    /// A group's name: trimmed, NFKC-normalised and lower-cased.
    GroupName,
    Text,
    normalised
);

impl UserId {
    /// The author of what an erased user wrote. No token can have it.
    pub fn erased() -> Self {
        Self("".into())
    }
}

fn opaque(id: &str) -> Result<Arc<str>, Invalid> {
    text::required(id, 128).map(Arc::from)
}

fn normalised(name: &str) -> Result<Arc<str>, Invalid> {
    const LIMIT: usize = 64;
    // Composing shortens a name fourfold at most, so a longer one is refused before that work.
    let name = text::optional(name.trim(), 4 * LIMIT).map_err(|invalid| match invalid {
        Invalid::TooLong(_) => Invalid::TooLong(LIMIT),
        other => other,
    })?;
    // Lower-casing can undo the normal form, and normalising can uncover white space.
    let name: String = name.nfkc().collect::<String>().to_lowercase().nfkc().collect();
    text::required(name.trim(), LIMIT).map(Arc::from)
}

/// From one to five stars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stars(u8);

impl Stars {
    /// The number that the API shows.
    pub fn get(self) -> i32 {
        self.0.into()
    }

    /// Its place among five counts, one star first.
    pub fn index(self) -> usize {
        usize::from(self.0) - 1
    }
}

impl TryFrom<i32> for Stars {
    type Error = Invalid;

    fn try_from(stars: i32) -> Result<Self, Invalid> {
        match u8::try_from(stars) {
            Ok(stars @ 1..=5) => Ok(Self(stars)),
            _ => Err(Invalid::Stars),
        }
    }
}

/// The ID of a family with one key.
impl Id for () {
    const KIND: IdKind = IdKind::Unit;

    fn spell(&self) -> Cow<'_, str> {
        "".into()
    }
}

impl Id for (Stars, GameId) {
    const KIND: IdKind = IdKind::StarsAndText;

    fn spell(&self) -> Cow<'_, str> {
        [itoa::Buffer::new().format(self.0.get()), self.1.as_str()].concat().into()
    }
}

impl<Text: AsRef<str>> Id for (UserId, Text) {
    const KIND: IdKind = IdKind::UserAndText;

    fn spell(&self) -> Cow<'_, str> {
        let user = self.0.as_str();
        [itoa::Buffer::new().format(user.len()), ":", user, self.1.as_ref()].concat().into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn spellings_of_a_group_name_are_one_name() {
        for name in ["Rust", " rust", "ｒｕｓｔ", "\u{3000}RUST\n"] {
            assert_eq!(name.parse::<GroupName>().unwrap().as_str(), "rust");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_normalised_name_names_itself(name in "\\PC{1,12}") {
            if let Ok(group) = name.parse::<GroupName>() {
                prop_assert_eq!(group.as_str().parse(), Ok(group.clone()));
            }
        }

        #[test]
        fn numbers_sort_as_their_spellings(a in 1..1_i64 << 53, b in 1..1_i64 << 20) {
            prop_assert_eq!(number(a).cmp(&number(b)), a.cmp(&b));
        }

        #[test]
        fn different_pairs_are_spelled_differently(ids in ["[1:]{1,3}", "[1:]{1,3}", "[1:]{1,3}", "[1:]{1,3}"]) {
            let pair = |at: usize| -> (UserId, GameId) {
                (ids[at].parse().unwrap(), ids[at + 1].parse().unwrap())
            };
            prop_assert_eq!(pair(0).spell() == pair(2).spell(), pair(0) == pair(2));
            let spelled = pair(0).spell().into_owned();
            prop_assert_eq!(IdKind::UserAndText.parts(&spelled), &ids[..2]);
        }
    }
}
