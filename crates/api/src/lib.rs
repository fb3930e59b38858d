//! The `plaudit.v1` API: messages, clients, server traits and descriptors, generated from
//! `proto/`. It depends on no other Plaudit crate, so clients can use it alone.

mod encoded;
mod methods;
mod paged;
mod time;

pub use encoded::Encoded;
pub use methods::paths;
pub use paged::Paged;
pub use time::timestamp;

/// The package `plaudit.v1`.
#[allow(missing_docs, clippy::pedantic, reason = "generated")]
pub mod v1 {
    tonic::include_proto!("plaudit.v1");
}

/// The API as an encoded `FileDescriptorSet`, comments included.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
