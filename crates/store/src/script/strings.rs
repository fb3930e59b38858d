use bytes::Bytes;
use rmp::encode::{ByteBuf, write_array_len, write_str_len, write_uint};
use serde::Serialize;

use super::to_msgpack;
use crate::Result;

/// A list of byte strings for a script. Serde would give them a type that Redis's Lua can't read.
#[derive(Default)]
pub(crate) struct Strings {
    len: u32,
    packed: ByteBuf,
}

impl Strings {
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Adds one string, made of these parts.
    pub fn push(&mut self, parts: &[&[u8]]) -> &mut Self {
        let length = parts.iter().map(|part| part.len()).sum::<usize>();
        write_str_len(&mut self.packed, length.try_into().unwrap_or(u32::MAX)).ok();
        for part in parts {
            self.packed.as_mut_vec().extend_from_slice(part);
        }
        self.len += 1;
        self
    }

    /// Adds a number as Redis's commands take it, which spares Lua from printing it.
    pub fn push_number(&mut self, number: i64) -> &mut Self {
        self.push(&[itoa::Buffer::new().format(number).as_bytes()])
    }

    /// Adds a number for the script itself.
    pub fn push_count(&mut self, count: u32) -> &mut Self {
        write_uint(&mut self.packed, count.into()).ok();
        self.len += 1;
        self
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.packed.as_mut_vec().extend_from_slice(other.packed.as_slice());
        self.len += other.len;
        self
    }

    /// An operation of several values: `op`, and then each of the lists.
    pub fn after(op: &impl Serialize, lists: &[&Self]) -> Result<Bytes> {
        let mut packed = to_msgpack(op)?;
        for list in lists {
            list.write(&mut packed);
        }
        Ok(packed.into())
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        write_array_len(out, self.len).ok();
        out.extend_from_slice(self.packed.as_slice());
    }
}
