//! CMA-ES, one generation at a time.

use anyhow::{Result, anyhow};
use cmaes::{CMAESOptions, DVector};

/// The first generation's spread, in a space that goes from 0 to 1.
const SPREAD: f64 = 0.25;

/// A search that hands out a whole generation, so that workers can play it side by side.
///
/// The `cmaes` crate calls back for one point at a time. But it is seeded, so replaying the costs
/// so far brings it to the same state, at the cost of microseconds a point.
pub struct Strategy {
    options: CMAESOptions,
    costs: Vec<f64>,
}

/// A generation, and the point that it is spread about.
pub struct Generation {
    pub centre: Vec<f64>,
    pub points: Vec<Vec<f64>>,
}

impl Strategy {
    pub fn new(start: Vec<f64>, population: usize, seed: u64) -> Self {
        let options = CMAESOptions::new(start, SPREAD).population_size(population).seed(seed);
        Self { options, costs: Vec::new() }
    }

    pub fn ask(&self) -> Result<Generation> {
        let mut known = self.costs.iter();
        let mut points = Vec::new();
        let cost = |point: &DVector<f64>| {
            known.next().copied().unwrap_or_else(|| {
                points.push(point.as_slice().to_vec());
                0.0
            })
        };
        let mut search = (self.options.clone().build(cost))
            .map_err(|error| anyhow!("CMA-ES refuses its options: {error:?}"))?;
        // The budget alone ends the search.
        for _ in 0..self.costs.len() / self.options.population_size {
            let _ = search.next();
        }
        let centre = search.mean().as_slice().to_vec();
        let _ = search.next();
        drop(search);
        Ok(Generation { centre, points })
    }

    /// Takes a cost for each point of the last generation, in its order.
    pub fn tell(&mut self, costs: impl IntoIterator<Item = f64>) {
        self.costs.extend(costs);
    }
}
