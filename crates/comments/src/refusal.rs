use plaudit_api::v1::ErrorReason;
use plaudit_server::Error;

/// Why a write on comments changed nothing.
pub(crate) enum Refusal {
    CommentNotFound,
    ParentNotFound,
    NotAuthor,
    StarsOnReply,
    PinOnReply,
    TooManyPins,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::CommentNotFound => {
                Self::new(ErrorReason::CommentNotFound, "the game has no such comment")
            }
            Refusal::ParentNotFound => {
                Self::new(ErrorReason::CommentNotFound, "the game has no such comment to answer")
            }
            Refusal::NotAuthor => Self::new(ErrorReason::NotOwner, "the comment is someone else's"),
            Refusal::StarsOnReply => Self::invalid("stars", "must be unset on a reply"),
            Refusal::PinOnReply => Self::invalid("comment_id", "must be a top-level comment"),
            Refusal::TooManyPins => {
                Self::new(ErrorReason::TooManyPins, "the game has three pinned comments already")
            }
        }
    }
}
