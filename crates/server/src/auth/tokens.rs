//! Signs and verifies JSON Web Tokens.

use std::{sync::Arc, time::Duration};

use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, EncodingKey, Header, Validation, errors::ErrorKind,
    get_current_timestamp,
};
use plaudit_api::v1::ErrorReason;
use plaudit_keys::text;
use quick_cache::{Weighter, sync::Cache};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Provider, Role};
use crate::Error;

const MIN_SECRET_BYTES: usize = 32;
const MAX_TOKEN_BYTES: usize = 8_192;
const MAX_TITLE_WEIGHT: u16 = 1_000;
/// Room for about 100,000 short tokens.
const CACHE_BYTES: u64 = 36 << 20;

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
        let title =
            text::optional(self.title.as_deref().unwrap_or_default(), crate::field::MAX_BADGE);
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

/// The tokens that a server accepts: those signed with a shared secret, those of an identity
/// provider, or both. A token's algorithm picks between the two, and neither's keys serve the other.
pub struct Tokens {
    secret: Option<(EncodingKey, DecodingKey)>,
    provider: Option<Provider>,
    /// Each token is verified once, and then only checked for having lapsed.
    verified: Cache<Box<str>, Verified, InBytes>,
}

#[derive(Clone)]
struct Verified {
    caller: Arc<Caller>,
    expiry: u64,
    /// See [`Provider::generation`].
    generation: u64,
}

#[derive(Clone)]
struct InBytes;

impl Weighter<Box<str>, Verified> for InBytes {
    fn weight(&self, token: &Box<str>, _: &Verified) -> u64 {
        200 + token.len() as u64
    }
}

/// Why a token did not give a caller.
pub(crate) enum Unverified {
    Refused(Error),
    /// The provider may have a key that is newer than those at hand.
    UnknownKey,
}

impl From<Error> for Unverified {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Tokens {
    /// Refuses a secret that is short enough to guess.
    pub fn new(secret: Option<&str>, provider: Option<Provider>) -> Result<Self, Error> {
        if secret.is_some_and(|secret| secret.len() < MIN_SECRET_BYTES) {
            return Err(Error::invalid("PLAUDIT_JWT_SECRET", "must be at least 32 bytes"));
        }
        let keys = |secret: &[u8]| {
            Ok((EncodingKey::from_secret(secret)?, DecodingKey::from_secret(secret)?))
        };
        let secret =
            secret.map(str::as_bytes).map(keys).transpose().map_err(|error| explain(&error))?;
        Ok(Self { secret, provider, verified: Cache::with_weighter(100_000, CACHE_BYTES, InBytes) })
    }

    /// Makes a token with the secret, unless a server would refuse its claims.
    pub fn sign(&self, claims: &Claims) -> Result<String, Error> {
        claims.caller()?;
        let (key, _) =
            self.secret.as_ref().ok_or_else(|| invalid("there is no secret to sign it with"))?;
        jsonwebtoken::encode(&Header::default(), claims, key).map_err(invalid)
    }

    /// The caller behind the value of an `authorization` header.
    pub(crate) fn verify(&self, header: &[u8]) -> Result<Arc<Caller>, Unverified> {
        let token = str::from_utf8(header).ok().and_then(|header| header.split_once(' '));
        let token = token.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let (_, token) = token.ok_or_else(|| invalid("the header must read `Bearer TOKEN`"))?;
        let generation = self.provider.as_ref().map_or(0, Provider::generation);
        let verified = match self.verified.get(token) {
            Some(verified) if verified.generation == generation => verified,
            _ => {
                let claims = self.decode(token.trim())?;
                #[expect(
                    clippy::cast_possible_truncation,
                    clippy::cast_sign_loss,
                    reason = "whole seconds"
                )]
                let expiry = claims.exp.as_f64().unwrap_or_default() as u64;
                let verified = Verified { caller: Arc::new(claims.caller()?), expiry, generation };
                self.verified.insert(token.into(), verified.clone());
                verified
            }
        };
        if get_current_timestamp() < verified.expiry {
            Ok(verified.caller)
        } else {
            Err(expired().into())
        }
    }

    /// Like [`Tokens::verify`], after asking the provider for its latest keys.
    pub(crate) async fn verify_afresh(&self, header: &[u8]) -> Result<Arc<Caller>, Error> {
        if let Some(provider) = &self.provider {
            provider.refresh().await?;
        }
        self.verify(header).map_err(|unverified| match unverified {
            Unverified::Refused(error) => error,
            Unverified::UnknownKey => {
                invalid("the identity provider has no such key for its algorithm")
            }
        })
    }

    fn decode(&self, token: &str) -> Result<Claims, Unverified> {
        if token.len() > MAX_TOKEN_BYTES {
            return Err(invalid("it is longer than 8,192 bytes").into());
        }
        let header = jsonwebtoken::decode_header(token).map_err(|error| explain(&error))?;
        let mut rules = Validation::new(header.alg);
        (rules.leeway, rules.validate_nbf) = (0, true);
        let is_symmetric = header.alg.family() == AlgorithmFamily::Hmac;
        let key = match (&self.secret, &self.provider) {
            (Some((_, key)), _) if is_symmetric => {
                rules.validate_aud = false;
                key
            }
            (_, Some(provider)) if !is_symmetric => {
                &provider.key_for(&header, &mut rules).ok_or(Unverified::UnknownKey)?
            }
            _ => return Err(explain(&ErrorKind::InvalidAlgorithm.into()).into()),
        };
        Ok(jsonwebtoken::decode(token, key, &rules).map_err(|error| explain(&error))?.claims)
    }
}

fn explain(error: &jsonwebtoken::errors::Error) -> Error {
    match error.kind() {
        ErrorKind::ExpiredSignature => expired(),
        ErrorKind::InvalidSignature => invalid("its signature is wrong"),
        ErrorKind::InvalidAlgorithm => invalid("it is signed with the wrong algorithm"),
        ErrorKind::ImmatureSignature => invalid("its `nbf` is in the future"),
        ErrorKind::InvalidIssuer => invalid("it is from another issuer"),
        ErrorKind::InvalidAudience => invalid("it is for another audience"),
        _ => invalid(format_args!("it is not a JWT with the claims needed ({error})")),
    }
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorReason::TokenInvalid, format!("the token is refused: {problem}"))
}

fn expired() -> Error {
    Error::new(ErrorReason::TokenExpired, "the token has expired")
}
