use serde::{Deserialize, Serialize};

/// What an imported record brings with it.
pub struct History<Counts> {
    /// Microseconds since 1970; `None` for now.
    pub create_time: Option<i64>,
    /// What its row keeps of the import.
    pub imprint: Imprint<Counts>,
}

/// Fields of a new record's content that Postgres keeps, and that a load leaves out.
#[derive(Clone, Serialize, Deserialize)]
pub struct Imprint<Counts> {
    /// The votes or likes that it had, by nobody in particular.
    #[serde(flatten)]
    pub counts: Counts,
    /// Tells a later import that this row is here, in 32 hexadecimal digits.
    pub import_key: String,
    /// Tells it whether the row still says the same.
    pub import_digest: u32,
}
