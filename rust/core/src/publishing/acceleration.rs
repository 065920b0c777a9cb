//! The part of a body's acceleration that is likely to go on.

use glam::DVec3;

/// The median of the last three steps, which passes a change of course a step late and a
/// one-step knock not at all.
#[derive(Debug, Default)]
pub(super) struct AccelerationFilter {
    last_velocity: Option<DVec3>,
    recent: [DVec3; 3],
}

impl AccelerationFilter {
    /// Takes the velocity after a step. After a collision, what went before says nothing.
    pub fn push(&mut self, velocity: DVec3, step: f64, collided: bool, limit: f64) {
        let measured = (velocity - self.last_velocity.replace(velocity).unwrap_or(velocity)) / step;
        if collided {
            self.recent = [DVec3::ZERO; 3];
            return;
        }
        let measured = if measured.length() <= limit { measured } else { self.value() };
        let [newest, second, _] = self.recent;
        self.recent = [measured, newest, second];
    }

    pub fn value(&self) -> DVec3 {
        let [a, b, c] = self.recent;
        a.min(b).max(a.max(b).min(c))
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
                filter.push(DVec3::X * speed, 0.02, collided && tick == 6, 40.0);
                filter.value().x.round()
            })
            .collect()
    }

    #[test]
    fn a_kerb_is_not_extrapolated() {
        assert_eq!(braking(-0.5, false)[2..], [-5.0; 10]);
        assert_eq!(braking(-8.0, false)[2..], [-5.0; 10]);
    }

    #[test]
    fn an_impact_starts_the_measurement_afresh() {
        assert_eq!(braking(-15.0, true)[5..9], [-5.0, 0.0, 0.0, -5.0]);
    }
}
