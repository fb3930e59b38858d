//! Errors as clients see them: a canonical code, a sentence, and details that a program can act on.

use std::{
    collections::HashMap,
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
    metadata: Option<(&'static str, String)>,
    wait: Option<Duration>,
}

impl Error {
    /// An error for `reason`, which decides its code.
    pub fn new(reason: ErrorReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), field: None, metadata: None, wait: None }
    }

    /// A refused field. `problem` is the rest of a sentence that starts with its name.
    pub fn invalid(field: &'static str, problem: impl Display) -> Self {
        Self {
            field: Some(field),
            ..Self::new(ErrorReason::InvalidField, format!("{field} {problem}"))
        }
    }

    /// Adds a fact that a program can read from the `ErrorInfo`.
    #[must_use]
    pub fn with(self, name: &'static str, value: impl Display) -> Self {
        Self { metadata: Some((name, value.to_string())), ..self }
    }

    /// Its stable reason.
    pub fn reason(&self) -> ErrorReason {
        self.reason
    }

    /// Whether it is about the request, and would come again however the stores are doing.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.code(), Code::Unavailable | Code::Internal)
    }

    pub(crate) fn limited(wait: Duration) -> Self {
        let message =
            format!("the user is writing too fast; try again in {} s", wait.as_secs() + 1);
        Self { wait: Some(wait), ..Self::new(ErrorReason::RateLimited, message) }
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
            Reason::VotingClosed
            | Reason::CommentsLocked
            | Reason::TooManyPins
            | Reason::AccountBeingErased => Code::FailedPrecondition,
            Reason::StoreUnavailable | Reason::Overloaded | Reason::KeysUnavailable => {
                Code::Unavailable
            }
            Reason::DuplicateLink => Code::AlreadyExists,
            Reason::RateLimited => Code::ResourceExhausted,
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
        let metadata =
            error.metadata.iter().map(|(name, value)| ((*name).to_owned(), value.clone()));
        let mut details =
            ErrorDetails::with_error_info(reason, "plaudit", metadata.collect::<HashMap<_, _>>());
        if let Some(field) = error.field {
            details.add_bad_request_violation(field, &error.message);
        }
        if let Some(wait) =
            error.wait.or((error.code() == Code::Unavailable).then_some(RETRY_DELAY))
        {
            details.set_retry_info(Some(wait));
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
        if !matches!(error, Cause::Limited(_) | Cause::Blocked) && is_time_to_log() {
            tracing::error!(%error, "calls are failing");
        }
        match error {
            Cause::Limited(wait) => Self::limited(wait),
            Cause::Blocked => {
                Self::new(ErrorReason::AccountBeingErased, "the user's account is being erased")
            }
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
