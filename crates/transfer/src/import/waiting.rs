//! Replies whose parents have not been seen yet. They wait in a temporary file.

use std::{fs::File, os::unix::fs::FileExt};

use anyhow::Result;
use foldhash::HashMap;
use serde::{Serialize, de::DeserializeOwned};

#[derive(Default)]
pub(super) struct Waiting {
    file: Option<File>,
    end: u64,
    /// Where each reply is in the file and how long it is, by its parent's key.
    places: HashMap<u128, Vec<(u64, usize)>>,
}

impl Waiting {
    pub fn add(&mut self, parent: u128, reply: &impl Serialize) -> Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let bytes = serde_json::to_vec(reply)?;
        file.write_all_at(&bytes, self.end)?;
        self.places
            .entry(parent)
            .or_insert_with(|| Vec::with_capacity(1))
            .push((self.end, bytes.len()));
        self.end += bytes.len() as u64;
        Ok(())
    }

    /// The places of the replies to `parent`, which wait no longer.
    pub fn release(&mut self, parent: u128) -> Vec<(u64, usize)> {
        self.places.remove(&parent).unwrap_or_default()
    }

    /// The places of all that still wait, in the order in which they came.
    pub fn release_all(&mut self) -> Vec<(u64, usize)> {
        let mut places: Vec<_> = self.places.drain().flat_map(|(_, places)| places).collect();
        places.sort_unstable();
        places
    }

    pub fn read<T: DeserializeOwned>(&self, (offset, length): (u64, usize)) -> Result<T> {
        let mut bytes = vec![0; length];
        self.file.iter().try_for_each(|file| file.read_exact_at(&mut bytes, offset))?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}
