//! Tells which row of which source something is, so that importing it again adds nothing.

use foldhash::HashMap;
use plaudit_keys::UserId;
use plaudit_server::field;
use plaudit_store::{History, Imprint};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{cell::Row, run::Refusal};

/// Where a row came from. The hashes are stored, so what goes into them is fixed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The same for this row in any copy of the file.
    pub key: u128,
    /// Differs if a row with the same `id` says something else.
    pub digest: u32,
}

pub(super) struct Origins<'a> {
    source: &'a str,
    /// How often each content has been seen with no `id`.
    seen: HashMap<u64, u32>,
}

fn hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> u128 {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes());
        hasher.update(part.as_bytes());
    }
    hasher.digest128()
}

impl<'a> Origins<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, seen: HashMap::default() }
    }

    /// The key of the row with this `id`. `scope` is what IDs are unique within.
    pub fn key(&self, scope: &str, id: &str) -> u128 {
        // Numbers stay in order, so that their index is written and searched in runs.
        match id.parse::<u64>() {
            Ok(number) if !id.starts_with(['0', '+']) => {
                hash(["number", self.source, scope]) << 64 | u128::from(number)
            }
            _ => hash(["id", self.source, scope, id]),
        }
    }

    /// A row with no `id` is known by its content, and by how many rows before it had the same.
    #[expect(clippy::cast_possible_truncation, reason = "any bits of a hash are a hash")]
    pub fn of(
        &mut self,
        row: &Row,
        scope: &str,
        create_time: Option<i64>,
        words: &[&str],
    ) -> Origin {
        let time = create_time.map(|micros| (micros / 1_000_000).to_string()).unwrap_or_default();
        let about = [
            scope,
            row.word("author").unwrap_or_default(),
            row.id("parent_id").unwrap_or_default(),
            &time,
        ];
        let content = hash(about.into_iter().chain(words.iter().map(|words| words.trim())));
        let key = if let Some(id) = row.id("id") {
            self.key(scope, id)
        } else {
            let earlier =
                self.seen.entry(content as u64).and_modify(|seen| *seen += 1).or_default();
            hash(["content", self.source, &content.to_string(), &earlier.to_string()])
        };
        Origin { key, digest: content as u32 }
    }
}

impl Origin {
    pub fn history<Counts>(self, create_time: Option<i64>, counts: Counts) -> History<Counts> {
        History { create_time, imprint: Imprint::new(self.key, self.digest, counts) }
    }

    /// The row's author, or an anonymous one of its own.
    pub fn author(self, row: &Row) -> Result<UserId, Refusal> {
        let anonymous = || format!("anonymous-{:016x}", xxh3_64(&self.key.to_le_bytes()));
        Ok(field::parse("author", &row.name("author")?.map_or_else(anonymous, String::from))?)
    }
}
