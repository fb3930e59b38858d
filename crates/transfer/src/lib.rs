//! Moves data in and out: imports from files, and `AccountService`. It writes only through the
//! services' own operations, so imported data obeys the same rules as posted data.

mod accounts;
pub mod import;

pub use accounts::register;
