//! The Redis schema: every key, with its type, contents, owner and lifetime. No I/O.
//!
//! A key is `{plaudit:<partition>}:<family>:<id>`. The hash tag comes first and the ID last, so no
//! ID that a user picks can reach another family or another hash tag. [`schema`] lists the
//! families. Scripts get their prefixes through `KEYS` and append an ID.

mod family;
mod id;
mod kind;
mod partition;
pub mod schema;
pub mod text;

pub use family::{Family, Keyed, LOGS, Name, Shape};
pub use id::{ArticleId, CommentId, GameId, GroupName, Id, Period, Stars, UserId};
pub use kind::IdKind;
pub use partition::{GamePartitions, Partition};

/// The body of the Lua module `keys`, which takes keys apart. Whoever assembles a script
/// puts a table `keys` of prefixes, by family name, before it.
pub const LUA: &str = include_str!("keys.lua");
