//! Looks at a CSV record as it stands in the file, for two things that the `csv` crate can't tell.
//! Its line count is short by any blank lines and by the second half of a CRLF, and it reads on past
//! a stray quotation mark.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

use csv::{ByteRecord, Position};

use super::reader::Input;

pub(super) struct Lines {
    input: Input,
    separator: u8,
    /// What has been read from `offset` on.
    unseen: VecDeque<u8>,
    offset: u64,
    /// The line that `offset` is on, and the byte before it.
    line: u64,
    previous: u8,
}

impl Lines {
    pub fn new(input: Input, separator: u8) -> Self {
        Self { input, separator, unseen: VecDeque::new(), offset: 0, line: 1, previous: 0 }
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

    /// Whether each cell that opens with a quotation mark closes with one, in the record that was
    /// last asked about and that ends at byte `end`.
    pub fn is_well_quoted(&self, end: u64) -> bool {
        let mut bytes =
            self.unseen.iter().copied().zip(self.offset..end).map(|(byte, _)| byte).peekable();
        let ends_cell = |byte: &u8| [self.separator, b'\r', b'\n'].contains(byte);
        while bytes.peek().is_some() {
            if bytes.next_if_eq(&b'"').is_some() {
                while bytes.next_if(|byte| *byte != b'"').is_some()
                    || bytes.clone().take(2).eq(*b"\"\"") && bytes.nth(1).is_some()
                {
                }
                if bytes.next().is_none()
                    || bytes
                        .clone()
                        .find(|byte| *byte != b' ')
                        .is_some_and(|byte| !ends_cell(&byte))
                {
                    return false;
                }
            }
            bytes.find(ends_cell);
        }
        true
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.unseen.extend(&buffer[..count]);
        Ok(count)
    }
}
