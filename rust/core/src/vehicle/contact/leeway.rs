//! How far a replica's place may be wrong because its news is late. It gives way by that much, so a bad
//! line costs its own player and nobody else.

/// A snapshot may be overdue by this many seconds on a good line, as when one or two are lost.
const USUAL_GAP: f64 = 0.1;
/// Up to this lag, in seconds, a replica is as solid as any other.
const USUAL_LAG: f64 = 0.35;
/// The leeway for the square of the time beyond those, in metres. It is what a swerve or a crash can do,
/// but never more than the vehicle travels in that time.
const GROWTH: f64 = 60.0;
/// The most leeway, in metres.
const MOST: f64 = 20.0;
/// After a gap, its driver has yet to find out where the others are. So the leeway shrinks with this time
/// constant, in seconds, and by this many metres a second.
const MEMORY: f64 = 0.5;
const LEAST_SHRINKING: f64 = 0.2;

#[derive(Debug, Default)]
pub struct Leeway {
    metres: f64,
}

impl Leeway {
    pub fn metres(&self) -> f64 {
        self.metres
    }

    /// Moves on by a `step`, after which the next snapshot is `overdue` by so many seconds. They usually
    /// take `lag` to come, and the last has told of this `speed`.
    pub fn advance(&mut self, overdue: f64, lag: f64, speed: f64, step: f64) {
        let late = (overdue - USUAL_GAP.min(USUAL_LAG - lag)).max(0.0);
        let left = self.metres - (self.metres / MEMORY + LEAST_SHRINKING) * step;
        self.metres = left.max((late * (GROWTH * late).min(speed)).min(MOST));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(overdue: f64, lag: f64) -> Leeway {
        let mut leeway = Leeway::default();
        leeway.advance(overdue, lag, 30.0, 0.01);
        leeway
    }

    #[test]
    fn a_stall_and_a_long_queue_give_leeway_and_a_lost_snapshot_does_not() {
        assert_eq!([after(0.05, 0.25).metres(), after(-1.0, 0.9).metres()], [0.0; 2]);
        assert!(after(0.4, 0.05).metres() > 2.0 && after(0.0, 0.6).metres() > 2.0);
    }

    #[test]
    fn it_outlasts_a_stall_by_a_second_or_two() {
        let mut leeway = after(5.0, 0.05);
        let mut wait = |seconds: u32| {
            (0..seconds * 100).for_each(|_| leeway.advance(0.0, 0.05, 30.0, 0.01));
            leeway.metres()
        };
        assert!(wait(1) > 1.0);
        assert_eq!(wait(2), 0.0);
    }
}
