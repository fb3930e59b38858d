/// What an ID is made of, so that a key's name can be matched with columns in Postgres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IdKind {
    /// Nothing: the family has one key.
    Unit,
    /// A number.
    Number,
    /// A game's ID or a group's name.
    Text,
    /// A user's ID.
    User,
    /// Stars, then a game's ID.
    StarsAndText,
    /// A user's ID, then a game's or any other text.
    UserAndText,
    /// The name of another key.
    Name,
}

impl IdKind {
    /// The SQL type of each part.
    pub fn sql_types(self) -> &'static [&'static str] {
        match self {
            Self::Unit => &[],
            Self::Number => &["bigint"],
            Self::Text | Self::User | Self::Name => &["text"],
            Self::StarsAndText => &["smallint", "text"],
            Self::UserAndText => &["text", "text"],
        }
    }

    /// The parts of the ID that is spelled `id`; none if it is no such ID.
    pub fn parts(self, id: &str) -> Vec<&str> {
        let pair = match self {
            Self::Unit => None,
            Self::Number | Self::Text | Self::User | Self::Name => return vec![id],
            Self::StarsAndText => id.split_at_checked(1),
            Self::UserAndText => id
                .split_once(':')
                .and_then(|(length, rest)| rest.split_at_checked(length.parse().ok()?)),
        };
        pair.map(|(first, second)| vec![first, second]).unwrap_or_default()
    }
}
