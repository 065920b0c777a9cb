//! The one way in which anything is learnt: a running least-squares fit that forgets.

use crate::model::ease;

/// The time constant with which a fit forgets, in seconds.
const MEMORY: f64 = 15.0;
/// How much evidence it takes to move a weight, as a sum of squared signs. All signs are scaled to
/// be about as large as a vehicle's accelerations, in metres a second squared.
const CAUTION: f64 = 30.0;

/// Finds the weights by which `SIGNS` numbers foretell `OUTCOMES` others, by recursive least squares.
#[derive(Debug)]
pub(super) struct Learner<const SIGNS: usize, const OUTCOMES: usize> {
    weights: [[f64; SIGNS]; OUTCOMES],
    /// How unsure the weights are: the inverse of the signs' sums of squares.
    uncertainty: [[f64; SIGNS]; SIGNS],
    /// Seconds that have passed since it last forgot.
    unforgotten: f64,
}

impl<const SIGNS: usize, const OUTCOMES: usize> Default for Learner<SIGNS, OUTCOMES> {
    fn default() -> Self {
        let row = |row| std::array::from_fn(|column| f64::from(row == column) / CAUTION);
        let uncertainty = std::array::from_fn(row);
        Self { weights: [[0.0; SIGNS]; OUTCOMES], uncertainty, unforgotten: 0.0 }
    }
}

impl<const SIGNS: usize, const OUTCOMES: usize> Learner<SIGNS, OUTCOMES> {
    /// The outcomes that are likely after these `signs`.
    pub fn expect(&self, signs: &[f64; SIGNS]) -> [f64; OUTCOMES] {
        std::array::from_fn(|outcome| dot(&self.weights[outcome], signs))
    }

    /// How new these `signs` are to it, from 0 to 1.
    pub fn novelty(&self, signs: &[f64; SIGNS]) -> f64 {
        1.0 - (1.0 + dot(&self.gain(signs), signs)).recip()
    }

    /// Notes that these `signs` have led to these `outcomes`, `elapsed` seconds after the last lesson.
    pub fn learn(&mut self, signs: &[f64; SIGNS], outcomes: [f64; OUTCOMES], elapsed: f64) {
        self.unforgotten += elapsed;
        if self.unforgotten > MEMORY / 15.0 {
            self.forget();
        }
        let gain = self.gain(signs);
        let scale = (1.0 + dot(&gain, signs)).sqrt().recip();
        let gain = gain.map(|it| it * scale);
        for (weights, outcome) in self.weights.iter_mut().zip(outcomes) {
            add(weights, &gain, (outcome - dot(weights, signs)) * scale);
        }
        for (row, factor) in self.uncertainty.iter_mut().zip(gain) {
            add(row, &gain, -factor);
        }
    }

    fn gain(&self, signs: &[f64; SIGNS]) -> [f64; SIGNS] {
        std::array::from_fn(|row| dot(&self.uncertainty[row], signs))
    }

    /// No weight grows more unsure than it was at first, however long its sign stays away.
    fn forget(&mut self) {
        let kept = 1.0 - ease(std::mem::take(&mut self.unforgotten).min(MEMORY), MEMORY);
        let growth: [f64; SIGNS] =
            std::array::from_fn(|at| kept.max(self.uncertainty[at][at] * CAUTION).sqrt().recip());
        for (row, of_row) in self.uncertainty.iter_mut().zip(growth) {
            row.iter_mut().zip(growth).for_each(|(it, of_column)| *it *= of_row * of_column);
        }
    }
}

fn dot<const N: usize>(one: &[f64; N], two: &[f64; N]) -> f64 {
    one.iter().zip(two).map(|(one, two)| one * two).sum()
}

fn add<const N: usize>(sum: &mut [f64; N], term: &[f64; N], factor: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term * factor);
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn it_follows_a_change_and_stays_calm_after_an_hour_without_one_sign() {
        let mut learner = Learner::<2, 1>::default();
        for (weight, lessons) in [(2.0, 72_000), (-1.0, 2000)] {
            for lesson in 0..lessons {
                let sign = 10.0 * f64::from(lesson).sin();
                learner.learn(&[sign, 0.0], [weight * sign], 0.05);
            }
            assert_abs_diff_eq!(learner.expect(&[1.0, 0.0])[0], weight, epsilon = 0.02);
        }
        learner.learn(&[0.0, 0.1], [5.0], 0.05);
        assert!(learner.expect(&[0.0, 1.0])[0] < 0.02);
    }
}
