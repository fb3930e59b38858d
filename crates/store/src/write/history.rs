use serde::{Deserialize, Serialize};

use crate::imports::halves;

/// What an imported record brings with it.
pub struct History<Counts> {
    /// Microseconds since 1970; `None` for now.
    pub create_time: Option<i64>,
    /// What its row keeps of the import.
    pub imprint: Imprint<Counts>,
}

/// The trailer of a new record's content, which Postgres keeps and a load leaves out.
#[derive(Clone, Serialize, Deserialize)]
pub struct Imprint<Counts> {
    scope: i64,
    key: i64,
    digest: u32,
    /// The votes or likes that it had, by nobody in particular.
    pub counts: Counts,
}

impl<Counts> Imprint<Counts> {
    /// `key` tells a later import that this row is here, and `digest` whether it still says the same.
    pub fn new(key: u128, digest: u32, counts: Counts) -> Self {
        let (scope, key) = halves(key);
        Self { scope, key, digest, counts }
    }
}

/// The [`Field`](crate::Field) of an [`Imprint`] whose counts have these names.
#[macro_export]
macro_rules! imprint_field {
    ($($count:literal),+) => {{
        use $crate::Field::{Bigint, Trailer};
        Trailer(&[
            Bigint("import_scope"),
            Bigint("import_key"),
            Bigint("import_digest"),
            Trailer(&[$(Bigint($count)),+]),
        ])
    }};
}
