//! Whether what the search found is worth saving.

use super::score::{self, Figures};

/// The least share by which the combined error must fall.
pub const LEAST_GAIN: f64 = 0.05;
/// The most bytes that the new profile may send, as a multiple of the old one's.
pub const MOST_BYTES: f64 = 1.1;
/// The gain must be this many times its standard error.
const SURE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Better,
    TooLittle,
    /// The gain rests on so few runs that it may be luck.
    Unsure,
    MoreBytes,
}

impl Verdict {
    /// Compares two profiles' figures for the same runs.
    pub fn judge(before: &[Figures], after: &[Figures]) -> Self {
        let ratio = ratio(before, after);
        if ratio.is_nan() || ratio > 1.0 - LEAST_GAIN {
            Self::TooLittle
        } else if score::bytes(after) > score::bytes(before) * MOST_BYTES {
            Self::MoreBytes
        } else if -ratio.ln() < SURE * standard_error(before, after) {
            Self::Unsure
        } else {
            Self::Better
        }
    }
}

/// The combined error after, as a share of that before.
pub fn ratio(before: &[Figures], after: &[Figures]) -> f64 {
    score::combined(after, before) / score::combined(before, before)
}

/// Of the ratio's logarithm, by the jackknife: each run is left out in turn.
fn standard_error(before: &[Figures], after: &[Figures]) -> f64 {
    let without = |runs: &[Figures], index: usize| [&runs[..index], &runs[index + 1..]].concat();
    let estimates: Vec<_> = (0..before.len())
        .map(|index| ratio(&without(before, index), &without(after, index)).ln())
        .collect();
    let count = estimates.len() as f64;
    let mean = estimates.iter().sum::<f64>() / count;
    let squares: f64 = estimates.iter().map(|estimate| (estimate - mean).powi(2)).sum();
    (squares * (count - 1.0) / count).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_gain_at_the_same_bandwidth_is_better() {
        let runs = |level, bytes| [Figures::uniform(level, bytes); 20];
        let before = runs(1.0, 500.0);
        assert_eq!(Verdict::judge(&before, &runs(0.9, 500.0)), Verdict::Better);
        assert_eq!(Verdict::judge(&before, &runs(0.97, 500.0)), Verdict::TooLittle);
        assert_eq!(Verdict::judge(&before, &runs(0.1, 600.0)), Verdict::MoreBytes);
        assert_eq!(Verdict::judge(&runs(0.0, 500.0), &runs(0.0, 500.0)), Verdict::TooLittle);
        let mut unlucky = before;
        unlucky[3] = Figures::uniform(50.0, 500.0);
        assert_eq!(Verdict::judge(&unlucky, &before), Verdict::Unsure);
    }
}
