//! The rule for all text that users send: it is bounded, and Postgres can store it.

/// Why a value is refused. Reads as the end of a sentence that starts with the field's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    /// Empty, or only white space.
    #[error("must not be blank")]
    Blank,
    /// Past this many characters.
    #[error("must be at most {0} characters")]
    TooLong(usize),
    /// Postgres can't store U+0000.
    #[error("must not contain U+0000")]
    Nul,
    /// A numeric ID below 1.
    #[error("must be a positive number")]
    NotPositive,
    /// Stars out of range.
    #[error("must be from 1 to 5")]
    Stars,
}

/// Checks text that may be empty against a limit in characters.
pub fn optional(text: &str, limit: usize) -> Result<&str, Invalid> {
    if text.len() > limit && text.chars().nth(limit).is_some() {
        Err(Invalid::TooLong(limit))
    } else if text.contains('\0') {
        Err(Invalid::Nul)
    } else {
        Ok(text)
    }
}

/// Checks text that must say something against a limit in characters.
pub fn required(text: &str, limit: usize) -> Result<&str, Invalid> {
    if optional(text, limit)?.trim().is_empty() { Err(Invalid::Blank) } else { Ok(text) }
}
