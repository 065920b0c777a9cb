//! The part of a body's acceleration that is likely to go on.

use glam::DVec3;

use crate::model::Twist;

/// How far the newest step may lead the median, in metres or radians a second squared.
const LEAD: f64 = 4.0;

/// Below this speed, brakes and static friction reverse the acceleration from step to step, and
/// only the mean of two says anything.
const CRAWL: f64 = 0.5;

/// The last step's acceleration, held near the median of the last three. A change of course passes
/// at once, or within a step if it is violent. A kerb hardly passes, and a hard knock not at all.
#[derive(Debug, Default)]
pub(super) struct AccelerationFilter {
    last_velocity: Option<Twist>,
    recent: [Twist; 3],
}

impl AccelerationFilter {
    /// Takes the velocity after a step. After a collision, what went before says nothing. Nor does
    /// an acceleration beyond the `limit`, or as much about `up`.
    pub fn push(&mut self, velocity: Twist, step: f64, collided: bool, limit: f64, up: DVec3) {
        let measured = (velocity - self.last_velocity.replace(velocity).unwrap_or(velocity)) / step;
        if collided {
            self.recent = [Twist::ZERO; 3];
            return;
        }
        // The limit bounds the angular part too: at a metre from the middle, the two are alike.
        let turning = velocity.angular.cross(velocity.linear);
        let unexplained = measured.linear.length().min(measured.linear.distance(turning));
        let plausible = unexplained <= limit && measured.angular.dot(up).abs() <= limit;
        let [newest, second, _] = self.recent;
        self.recent = [if plausible { measured } else { self.value() }, newest, second];
    }

    pub fn value(&self) -> Twist {
        let [newest, second, _] = self.recent;
        if self.last_velocity.is_some_and(|velocity| velocity.is_within(CRAWL, CRAWL)) {
            return (newest + second) * 0.5;
        }
        let lead = DVec3::splat(LEAD);
        let near_median = |[newest, b, c]: [DVec3; 3]| {
            let median = newest.min(b).max(newest.max(b).min(c));
            newest.clamp(median - lead, median + lead)
        };
        Twist {
            linear: near_median(self.recent.map(|recent| recent.linear)),
            angular: near_median(self.recent.map(|recent| recent.angular)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The filter's output while braking at 5 m/s², with `knock` added to the speed in step 6.
    fn braking(knock: f64, collided: bool) -> Vec<f64> {
        let mut filter = AccelerationFilter::default();
        (0..12)
            .map(|tick| {
                let speed = 30.0 - f64::from(tick) * 0.1 + if tick >= 6 { knock } else { 0.0 };
                filter.push(
                    Twist { linear: DVec3::X * speed, ..Twist::ZERO },
                    0.02,
                    collided && tick == 6,
                    40.0,
                    DVec3::Y,
                );
                filter.value().linear.x.round()
            })
            .collect()
    }

    #[test]
    fn a_kerb_is_not_extrapolated() {
        assert_eq!(braking(-0.5, false)[5..9], [-5.0, -9.0, -5.0, -5.0]);
        assert_eq!(braking(-8.0, false)[2..], [-5.0; 10]);
    }

    #[test]
    fn an_impact_starts_the_measurement_afresh() {
        assert_eq!(braking(-15.0, true)[5..9], [-5.0, 0.0, -4.0, -5.0]);
    }
}
