//! Tells on which line a CSV record starts. The `csv` crate's own count stops at the end of the
//! record before, so it is short by any blank lines and by the second half of a CRLF.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

use csv::{ByteRecord, Position};

use super::reader::Input;

pub(super) struct Lines {
    input: Input,
    /// What has been read from `offset` on.
    unseen: VecDeque<u8>,
    offset: u64,
    /// The line that `offset` is on, and the byte before it.
    line: u64,
    previous: u8,
}

impl Lines {
    pub fn new(input: Input) -> Self {
        Self { input, unseen: VecDeque::new(), offset: 0, line: 1, previous: 0 }
    }

    /// Records must be asked about in order.
    pub fn line_of(&mut self, record: &ByteRecord) -> u64 {
        let start = record.position().map_or(0, Position::byte);
        while let Some(byte) =
            self.unseen.pop_front_if(|byte| self.offset < start || b"\r\n".contains(byte))
        {
            self.line += u64::from(byte == b'\r' || byte == b'\n' && self.previous != b'\r');
            (self.offset, self.previous) = (self.offset + 1, byte);
        }
        self.line
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.unseen.extend(&buffer[..count]);
        Ok(count)
    }
}
