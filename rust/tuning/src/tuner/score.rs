//! The combined error.

use serde::Deserialize;

/// What a drive and a crash have measured with one profile.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub struct Figures {
    pub gap: f64,
    pub ripple: f64,
    pub angle: f64,
    /// Beyond the real vehicle's.
    pub slide: f64,
    /// The shares by which these two differ from the real vehicle's.
    pub turning: f64,
    pub wag: f64,
    pub outcome: f64,
    pub disagreement: f64,
    pub crash_slide: f64,
    /// A second, in the drive.
    pub bytes: f64,
}

/// One part of the combined error.
pub struct Term {
    pub label: &'static str,
    /// The amount of it that counts as 1.
    pub scale: f64,
    pub read: fn(&Figures) -> f64,
}

pub const TERMS: [Term; 9] = [
    Term { label: "Gap, m", scale: 0.1, read: |run| run.gap },
    Term { label: "Ripple, m/s", scale: 0.4, read: |run| run.ripple },
    Term { label: "Angle, °", scale: 2.0, read: |run| run.angle },
    Term { label: "Slide, m/s", scale: 0.5, read: |run| run.slide },
    Term { label: "Turning, off by", scale: 0.7, read: |run| run.turning },
    Term { label: "Wag, off by", scale: 0.7, read: |run| run.wag },
    Term { label: "Crash outcome, m", scale: 0.5, read: |run| run.outcome },
    Term { label: "Crash disagreement, m", scale: 0.3, read: |run| run.disagreement },
    Term { label: "Slide after a crash, m/s", scale: 1.0, read: |run| run.crash_slide },
];

/// The square of the mean square root. A chaotic crash that ends metres off counts for more than in
/// a median, but does not drown all the others as in a mean.
pub fn typical(runs: &[Figures], read: fn(&Figures) -> f64) -> f64 {
    (runs.iter().map(|run| read(run).sqrt()).sum::<f64>() / runs.len() as f64).powi(2)
}

pub fn bytes(runs: &[Figures]) -> f64 {
    runs.iter().map(|run| run.bytes).sum::<f64>() / runs.len() as f64
}

/// The mean of the terms. Bytes beyond those that the starting profile sent in the same runs raise
/// it by their square, and fewer earn nothing.
pub fn combined(runs: &[Figures], start: &[Figures]) -> f64 {
    let sum: f64 = TERMS.iter().map(|term| typical(runs, term.read) / term.scale).sum();
    sum / TERMS.len() as f64 * (bytes(runs) / bytes(start)).max(1.0).powi(2)
}

#[cfg(test)]
impl Figures {
    /// Every term at `level` times its scale.
    pub fn uniform(level: f64, bytes: f64) -> Self {
        let [gap, ripple, angle, slide, turning, wag, outcome, disagreement, crash_slide] =
            TERMS.map(|term| term.scale * level);
        Self { gap, ripple, angle, slide, turning, wag, outcome, disagreement, crash_slide, bytes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_figure_counts() {
        let start = Figures::uniform(1.0, 500.0);
        for worse in [
            Figures { gap: 1.0, ..start },
            Figures { ripple: 4.0, ..start },
            Figures { angle: 20.0, ..start },
            Figures { slide: 5.0, ..start },
            Figures { turning: 7.0, ..start },
            Figures { wag: 7.0, ..start },
            Figures { outcome: 5.0, ..start },
            Figures { disagreement: 3.0, ..start },
            Figures { crash_slide: 10.0, ..start },
        ] {
            assert!((combined(&[worse], &[start]) - 2.0).abs() < 1e-9, "{worse:?}");
        }
    }

    #[test]
    fn bandwidth_buys_nothing() {
        let start = [Figures::uniform(1.0, 500.0)];
        let error = |level, bytes| combined(&[Figures::uniform(level, bytes)], &start);
        assert!(error(0.5, 1000.0) > error(1.0, 500.0));
        assert_eq!(error(1.0, 100.0), error(1.0, 500.0));
    }
}
