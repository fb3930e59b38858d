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
}

impl IdKind {
    /// The SQL type of each part.
    pub fn sql_types(self) -> &'static [&'static str] {
        match self {
            Self::Unit => &[],
            Self::Number => &["bigint"],
            Self::Text | Self::User => &["text"],
            Self::StarsAndText => &["smallint", "text"],
            Self::UserAndText => &["text", "text"],
        }
    }

    /// The parts of the ID that is spelled `id`; none if it is no such ID.
    pub fn parts(self, id: &str) -> Vec<&str> {
        let parts = self.split(id).into_iter().flat_map(<[&str; 2]>::from);
        parts.take(self.sql_types().len()).collect()
    }

    /// The first part of an ID, and the rest.
    pub(crate) fn split(self, id: &str) -> Option<(&str, &str)> {
        match self {
            Self::Unit | Self::Number | Self::Text | Self::User => Some((id, "")),
            Self::StarsAndText => id.split_at_checked(1),
            Self::UserAndText => {
                let (length, rest) = id.split_once(':')?;
                rest.split_at_checked(length.parse().ok()?)
            }
        }
    }
}
