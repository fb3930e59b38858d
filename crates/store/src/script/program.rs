//! Redis has no `require`, so a script is sent with the modules that it asks for.

use std::{
    fmt::Write,
    hash::{Hash, Hasher},
};

use plaudit_keys::{Family, schema};

/// The Lua files that scripts can `require`. Each ends by returning its module.
const MODULES: &[(&str, &str)] = &[
    ("batch", include_str!("batch.lua")),
    ("head", include_str!("../partition/head.lua")),
    ("parking", include_str!("../journal/parking.lua")),
    ("cache", include_str!("../records/cache.lua")),
    ("ranking", include_str!("../lists/ranking.lua")),
    ("logs", include_str!("../lists/logs.lua")),
    ("moves", include_str!("../lists/moves.lua")),
    ("cells", include_str!("../write/cells.lua")),
    ("turns", include_str!("../write/turns.lua")),
];

/// What a script does to Redis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Changes users' data. Sent once, confirmed by a replica, and refused when memory is full.
    Write,
    /// Copies from Postgres. May be sent again, and is refused when memory is full.
    Fill,
    /// Reads, or keeps the partition's books. May be sent again, and runs when memory is full.
    Upkeep,
    /// The same, and a replica confirms that it has this and all that came before.
    Fence,
}

/// A script as Redis gets it.
pub(crate) struct Program {
    pub effect: Effect,
    pub batched: bool,
    pub source: String,
    pub sha: String,
    /// The families that it names. `KEYS` holds the partition's prefix, then theirs.
    ///
    /// The partition's prefix is never a key, so a cluster turns the script away whole while its
    /// slot is moving, and never lets it see half of the partition.
    pub families: Vec<&'static Family>,
}

impl Program {
    pub(super) fn assemble(effect: Effect, batched: bool, main: &str) -> Self {
        let mut body = String::new();
        include_modules(main, &mut vec!["keys"], &mut body);
        body += main;

        let families: Vec<_> = schema::ALL
            .iter()
            .copied()
            .filter(|family| words_after(&body, "keys.").any(|word| word == family.name))
            .collect();
        let mut prefixes = "partition = KEYS[1]".to_owned();
        for (family, index) in families.iter().zip(2..) {
            write!(prefixes, ", {} = KEYS[{index}]", family.name).ok();
        }

        // A script with this first line is checked against `maxmemory` before it starts, and is
        // refused by replicas.
        let flags = match effect {
            Effect::Upkeep | Effect::Fence => " flags=allow-oom",
            Effect::Write | Effect::Fill => "",
        };
        let keys = wrap("keys", &format!("local keys = {{ {prefixes} }}\n{}", plaudit_keys::LUA));
        let source = format!("#!lua{flags}\n{}{keys}{body}", include_str!("require.lua"));
        let sha = redis::Script::new(&source).get_hash().to_owned();
        Self { effect, batched, source, sha, families }
    }
}

/// Appends the modules that `source` requires, each once and after those that it requires.
fn include_modules<'a>(source: &'a str, included: &mut Vec<&'a str>, out: &mut String) {
    for name in words_after(source, "require('") {
        if !included.contains(&name) {
            included.push(name);
            let module = MODULES.iter().find(|module| module.0 == name);
            let (_, source) = module.unwrap_or_else(|| panic!("no Lua module is called `{name}`"));
            include_modules(source, included, out);
            *out += &wrap(name, source);
        }
    }
}

fn wrap(name: &str, source: &str) -> String {
    format!("modules.{name} = (function()\n{source}end)()\n")
}

fn words_after<'a>(source: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    let ends_word = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    source.split(marker).skip(1).filter_map(move |rest| rest.split(ends_word).next())
}

/// Programs live in statics, so their address tells them apart.
impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
