//! The runs that profiles are tried on. None is handed out twice, and those of the report share no
//! seed and no recorded row with those of the search.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::drive::{self, Row};

/// Recorded drives are cut into pieces of up to 8 s.
const PIECE_ROWS: usize = 480;
/// More than any budget uses.
const TRIALS_A_SEED: u64 = 1 << 18;

/// A drive and a crash.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// Counts up, so that the kinds of drive and crash take turns.
    pub index: usize,
    /// Varies the drive, the crash and the link.
    pub seed: u64,
    /// A piece of a recorded drive, to play in place of a staged one.
    pub rows: Option<Vec<Row>>,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Search = 0,
    Report = 1,
}

pub struct Trials {
    seed: u32,
    /// By purpose.
    pieces: [Vec<Vec<Row>>; 2],
    used: [usize; 2],
}

impl Trials {
    /// Each drive has the name that the user knows it by, and the path of its CSV.
    pub fn load<'a>(
        seed: u32,
        drives: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Result<Self> {
        let mut trials = Self::new(seed);
        for (name, path) in drives {
            trials.add_drive(&drive::load_as(Path::new(path), name)?);
        }
        Ok(trials)
    }

    pub fn new(seed: u32) -> Self {
        Self { seed, pieces: Default::default(), used: [0; 2] }
    }

    pub fn take(&mut self, purpose: Purpose, count: usize) -> Vec<Trial> {
        let side = purpose as usize;
        let pieces = &self.pieces[side];
        self.used[side] += count;
        let trial = |index: usize| Trial {
            index,
            seed: (u64::from(self.seed) * TRIALS_A_SEED + index as u64) * 2 + side as u64,
            rows: (index % 2 == 1 && !pieces.is_empty()).then(|| {
                // Steps of the golden ratio spread any number of picks evenly over all the drives.
                let share = ((index / 2) as f64 * 0.618_033_988_75).fract();
                pieces[(share * pieces.len() as f64) as usize].clone()
            }),
        };
        (self.used[side] - count..self.used[side]).map(trial).collect()
    }

    fn add_drive(&mut self, rows: &[Row]) {
        let count = rows.len().div_ceil(2 * PIECE_ROWS) * 2;
        for (index, piece) in rows.chunks_exact(rows.len() / count).take(count).enumerate() {
            // Far from the origin, the engine's own rounding would count as ripple.
            let mut moved = piece.to_vec();
            for row in &mut moved {
                (0..3).for_each(|axis| row[axis] -= piece[0][axis]);
            }
            self.pieces[index % 2].push(moved);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_report_sees_no_seed_and_no_row_of_the_search() {
        for length in [361, 961, 12_000] {
            let mut trials = Trials::new(7);
            trials.add_drive(&(0..length).map(|row| [row as f64; 13]).collect::<Vec<_>>());
            let [search, report] = [Purpose::Search, Purpose::Report].map(|purpose| {
                let taken = [trials.take(purpose, 3), trials.take(purpose, 97)].concat();
                let rows = taken.iter().flat_map(|trial| trial.rows.iter().flatten());
                let rows: BTreeSet<_> = rows.map(|row| row[7] as usize).collect();
                (taken.iter().map(|trial| trial.seed).collect::<BTreeSet<_>>(), rows)
            });
            assert_eq!((search.0.len(), report.0.len()), (100, 100));
            assert!(search.0.is_disjoint(&report.0) && search.1.is_disjoint(&report.1));
            assert!(search.1.len().min(report.1.len()) > length * 45 / 100);
        }
    }
}
