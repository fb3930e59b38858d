//! Signs and verifies JSON Web Tokens.

use std::{sync::Arc, time::Duration};

use jsonwebtoken::{
    Algorithm, DecodingKey, EncodingKey, Header, Validation, errors::ErrorKind,
    get_current_timestamp,
};
use moka::sync::Cache;
use plaudit_api::v1::ErrorReason;
use plaudit_keys::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Role};
use crate::Error;

const MIN_SECRET_BYTES: usize = 32;
const MAX_TOKEN_BYTES: usize = 8_192;
const MAX_TITLE: usize = 64;
const MAX_TITLE_WEIGHT: u16 = 1_000;
const CACHE_BYTES: u64 = 48 << 20;

/// What a token says.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    /// The user's ID.
    pub sub: String,
    /// The Unix second at which the token expires.
    pub exp: Value,
    /// `moderator` or `admin`. Anything else is a plain user.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub role: Value,
    /// A badge, shown with the user's comments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// From 0 to 1,000.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title_weight: Option<u16>,
}

impl Claims {
    /// A plain user's claims, good for `lifetime` from now.
    pub fn new(user: &str, lifetime: Duration) -> Self {
        let exp = get_current_timestamp() + lifetime.as_secs();
        Self { sub: user.to_owned(), exp: exp.into(), ..Self::default() }
    }

    fn caller(&self) -> Result<Caller, Error> {
        let claim =
            |name, problem: &dyn std::fmt::Display| invalid(format_args!("its `{name}` {problem}"));
        let role = match self.role.as_str().unwrap_or_default() {
            "admin" => Role::Admin,
            "moderator" => Role::Moderator,
            other if other.contains('\0') => return Err(claim("role", &text::Invalid::Nul)),
            _ => Role::User,
        };
        let title = text::optional(self.title.as_deref().unwrap_or_default(), MAX_TITLE);
        let title_weight = self.title_weight.unwrap_or_default();
        if title_weight > MAX_TITLE_WEIGHT {
            return Err(claim("title_weight", &"must be from 0 to 1,000"));
        }
        Ok(Caller {
            user: self.sub.parse().map_err(|problem| claim("sub", &problem))?,
            role,
            title: title.map_err(|problem| claim("title", &problem))?.to_owned(),
            title_weight,
        })
    }
}

/// The tokens of one shared secret.
pub struct Tokens {
    signing: EncodingKey,
    verifying: DecodingKey,
    rules: Validation,
    /// Each token is verified once, and then only its expiry is checked.
    verified: Cache<Box<str>, (Arc<Caller>, u64), foldhash::fast::RandomState>,
}

impl Tokens {
    /// Refuses a secret that is short enough to guess.
    pub fn new(secret: &str) -> Result<Self, Error> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err(Error::invalid("PLAUDIT_JWT_SECRET", "must be at least 32 bytes"));
        }
        let mut rules = Validation::new(Algorithm::HS256);
        rules.algorithms = vec![Algorithm::HS256, Algorithm::HS384, Algorithm::HS512];
        (rules.leeway, rules.validate_nbf, rules.validate_aud) = (0, true, false);
        #[expect(clippy::borrowed_box, reason = "the cache's key type")]
        let weigh = |token: &Box<str>, _: &_| u32::try_from(token.len() + 300).unwrap_or(u32::MAX);
        let verified = Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh);
        Ok(Self {
            signing: EncodingKey::from_secret(secret.as_bytes()).map_err(invalid)?,
            verifying: DecodingKey::from_secret(secret.as_bytes()).map_err(invalid)?,
            rules,
            verified: verified.build_with_hasher(foldhash::fast::RandomState::default()),
        })
    }

    /// Makes a token, unless a server would refuse its claims.
    pub fn sign(&self, claims: &Claims) -> Result<String, Error> {
        claims.caller()?;
        jsonwebtoken::encode(&Header::default(), claims, &self.signing).map_err(invalid)
    }

    /// The caller behind the value of an `authorization` header.
    pub(crate) fn verify(&self, header: &[u8]) -> Result<Arc<Caller>, Error> {
        let token = str::from_utf8(header).ok().and_then(|header| header.split_once(' '));
        let token = token.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let (_, token) = token.ok_or_else(|| invalid("the header must read `Bearer TOKEN`"))?;
        let (caller, expiry) = match self.verified.get(token) {
            Some(verified) => verified,
            None => self.decode(token)?,
        };
        if get_current_timestamp() < expiry { Ok(caller) } else { Err(expired()) }
    }

    fn decode(&self, token: &str) -> Result<(Arc<Caller>, u64), Error> {
        if token.len() > MAX_TOKEN_BYTES {
            return Err(invalid("it is longer than 8,192 bytes"));
        }
        let decoded = jsonwebtoken::decode::<Claims>(token.trim(), &self.verifying, &self.rules);
        let claims = decoded.map(|token| token.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => expired(),
            ErrorKind::InvalidSignature => invalid("its signature is wrong"),
            ErrorKind::InvalidAlgorithm => invalid("it is signed with the wrong algorithm"),
            ErrorKind::ImmatureSignature => invalid("its `nbf` is in the future"),
            _ => invalid(format_args!("it is not a JWT with `sub` and `exp` ({error})")),
        })?;
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "whole seconds"
        )]
        let expiry = claims.exp.as_f64().unwrap_or_default() as u64;
        let verified = (Arc::new(claims.caller()?), expiry);
        self.verified.insert(token.into(), verified.clone());
        Ok(verified)
    }
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorReason::TokenInvalid, format!("the token is refused: {problem}"))
}

fn expired() -> Error {
    Error::new(ErrorReason::TokenExpired, "the token has expired")
}
