//! Notices a column that could be read in two ways, which no single row shows.

use anyhow::{Result, ensure};

use super::{cell::Row, reader::Numbered};

/// What the rows so far have shown.
#[derive(Default)]
pub(super) struct Doubts {
    has_stars: bool,
    /// Whether `stars` has had 0, 1 and anything higher.
    stars: [bool; 3],
    /// Whether `id` and `parent_id` have had 0.
    zeros: [bool; 2],
}

impl Doubts {
    pub fn note(&mut self, rows: &[Numbered]) {
        rows.iter().filter_map(|(_, row)| row.as_ref().ok()).for_each(|row| self.note_row(row));
    }

    fn note_row(&mut self, row: &Row) {
        self.has_stars |= row.cell("stars").is_some();
        if let Ok(Some(stars @ 0..)) = row.stars() {
            self.stars[stars.min(2).unsigned_abs() as usize] = true;
        }
        for (seen, field) in self.zeros.iter_mut().zip(["id", "parent_id"]) {
            *seen |= row.id(field) == Some("0");
        }
    }

    /// Whether only later rows can tell what the stars mean.
    pub fn is_open(&self) -> bool {
        self.has_stars && !self.stars[2]
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            self.stars != [true, true, false],
            "stars has only 0 and 1, and 1 could be one star or a recommendation; write 1 to 5, or true and false"
        );
        ensure!(
            self.zeros != [true, true],
            "a row has the id 0, so a parent_id of 0 could mean that row or none; give it another id"
        );
        Ok(())
    }
}
