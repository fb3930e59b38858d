//! Errors as clients see them: a canonical code, a sentence, and details that a program can act on.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use plaudit_api::v1::ErrorReason;
use plaudit_store::PagingError;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

const RETRY_DELAY: Duration = Duration::from_millis(500);

/// Why a call failed.
#[derive(Clone, Debug)]
pub struct Error {
    reason: ErrorReason,
    message: String,
    field: Option<&'static str>,
}

impl Error {
    /// An error for `reason`, which decides its code.
    pub fn new(reason: ErrorReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), field: None }
    }

    /// A refused field. `problem` is the rest of a sentence that starts with its name.
    pub fn invalid(field: &'static str, problem: impl Display) -> Self {
        Self {
            field: Some(field),
            ..Self::new(ErrorReason::InvalidField, format!("{field} {problem}"))
        }
    }

    pub(crate) fn overloaded() -> Self {
        Self::new(ErrorReason::Overloaded, "the service is overloaded")
    }

    fn code(&self) -> Code {
        use ErrorReason as Reason;
        match self.reason {
            Reason::InvalidField => Code::InvalidArgument,
            Reason::TokenMissing | Reason::TokenInvalid | Reason::TokenExpired => {
                Code::Unauthenticated
            }
            Reason::RoleRequired | Reason::NotOwner => Code::PermissionDenied,
            Reason::ArticleNotFound | Reason::GameNotFound | Reason::CommentNotFound => {
                Code::NotFound
            }
            Reason::VotingClosed | Reason::CommentsLocked | Reason::TooManyPins => {
                Code::FailedPrecondition
            }
            Reason::StoreUnavailable | Reason::Overloaded => Code::Unavailable,
            Reason::DeadlineExceeded => Code::DeadlineExceeded,
            Reason::Internal | Reason::Unspecified => Code::Internal,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let reason = error.reason.as_str_name().trim_start_matches("ERROR_REASON_");
        let mut details = ErrorDetails::with_error_info(reason, "plaudit", []);
        if let Some(field) = error.field {
            details.add_bad_request_violation(field, &error.message);
        }
        if error.code() == Code::Unavailable {
            details.set_retry_info(Some(RETRY_DELAY));
        }
        Self::with_error_details(error.code(), error.message, details)
    }
}

impl From<PagingError> for Error {
    fn from(PagingError { field, problem }: PagingError) -> Self {
        Self::invalid(field, problem)
    }
}

/// The cause goes to the log, and the client learns only whether to try again.
impl From<plaudit_store::Error> for Error {
    fn from(error: plaudit_store::Error) -> Self {
        use plaudit_store::Error as Cause;
        if is_time_to_log() {
            tracing::error!(%error, "calls are failing");
        }
        match error {
            Cause::Overloaded => Self::overloaded(),
            Cause::Full => {
                Self::new(ErrorReason::StoreUnavailable, "storage is full until the next flush")
            }
            Cause::Bug(_) => Self::new(ErrorReason::Internal, "internal error"),
            Cause::Unavailable(_) | Cause::Unopened | Cause::Setup(_) => {
                Self::new(ErrorReason::StoreUnavailable, "storage is unavailable")
            }
        }
    }
}

/// An outage fails every call, and a line a second tells as much as a line for each.
fn is_time_to_log() -> bool {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST.lock();
    let due = last.is_none_or(|last| last.elapsed() >= Duration::from_secs(1));
    if due {
        *last = Some(Instant::now());
    }
    due
}
