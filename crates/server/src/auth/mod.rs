//! Who is calling, and what their role lets them do.

mod provider;
mod tokens;

use std::sync::Arc;

use plaudit_api::v1::ErrorReason;
use plaudit_keys::UserId;
use plaudit_store::{Origin, Quota};
use tonic::Request;

pub use provider::Provider;
pub(crate) use tokens::Unverified;
pub use tokens::{Claims, Tokens};

use crate::Error;

/// What a caller may do. Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Acts on their own content.
    User,
    /// Also deletes, regroups and pins others' content.
    Moderator,
    /// Also manages games, flushes and reads private data.
    Admin,
}

/// The user behind a verified token.
#[derive(Debug)]
pub struct Caller {
    /// The token's `sub`.
    pub user: UserId,
    /// The token's `role`.
    pub role: Role,
    /// A badge such as "Veteran"; may be empty.
    pub title: String,
    /// What the badge adds to the heat of the user's comments.
    pub title_weight: u16,
}

impl Caller {
    /// Whether the caller may act on others' content.
    pub fn moderates(&self) -> bool {
        self.role >= Role::Moderator
    }

    /// What their writes come from.
    pub fn origin(&self) -> Origin {
        Origin::User(self.user.clone())
    }

    /// The quota that applies to the caller. Admins have none.
    pub fn quota(&self, quota: Option<Quota>) -> Option<Quota> {
        quota.filter(|_| self.role != Role::Admin)
    }

    /// Refuses a caller below `role`. `what` is the subject of the refusal's sentence.
    pub fn require(&self, role: Role, what: &str) -> Result<&Self, Error> {
        if self.role >= role {
            return Ok(self);
        }
        let needed = if role == Role::Admin { "an admin" } else { "a moderator" };
        Err(Error::new(ErrorReason::RoleRequired, format!("{what} needs {needed}")))
    }

    /// The user whose private data a `user` field asks for: the caller if it is empty, and anyone
    /// else only for an admin.
    pub fn self_or_admin(&self, user: &str) -> Result<UserId, Error> {
        let user = crate::field::parse_if_set("user", user)?.unwrap_or_else(|| self.user.clone());
        if user == self.user || self.role == Role::Admin {
            return Ok(user);
        }
        Err(Error::new(ErrorReason::NotOwner, "this is private to that user and to admins"))
    }
}

/// A request whose token, if it had one, has been verified.
pub trait Identified {
    /// The caller of a call that needs a token.
    fn caller(&self) -> Result<&Caller, Error>;

    /// The caller, if any, of a call that needs none.
    fn viewer(&self) -> Option<&UserId>;
}

impl<T> Identified for Request<T> {
    fn caller(&self) -> Result<&Caller, Error> {
        self.extensions().get::<Arc<Caller>>().map(Arc::as_ref).ok_or_else(|| {
            Error::new(ErrorReason::TokenMissing, "this call needs `authorization: Bearer TOKEN`")
        })
    }

    fn viewer(&self) -> Option<&UserId> {
        self.extensions().get::<Arc<Caller>>().map(|caller| &caller.user)
    }
}
