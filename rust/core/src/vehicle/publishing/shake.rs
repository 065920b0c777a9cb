//! Telling a shake from a motion, for a body whose velocity is worked out from its poses.

use glam::DVec3;

/// A character that is wedged is often pushed to and fro in each tick. Predicted by one of those steps, its
/// replica would shake ten times as far.
#[derive(Debug, Default)]
pub struct Shake {
    /// The velocities of the last two steps, the newest first.
    last: [DVec3; 2],
}

impl Shake {
    /// Takes the `velocity` of a step. Along an axis where that has turned round twice in a row, it is evened out.
    pub fn even_out(&mut self, velocity: DVec3) -> DVec3 {
        let [newer, older] = self.last;
        self.last = [velocity, newer];
        let shakes = (velocity * newer).cmplt(DVec3::ZERO) & (newer * older).cmplt(DVec3::ZERO);
        DVec3::select(shakes, velocity.midpoint(newer), velocity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shake_is_evened_out_but_a_bounce_is_not() {
        let mut shake = Shake::default();
        let steps = [[2.0, 5.0], [-2.0, 5.0], [2.0, -5.0]];
        let evened = steps.map(|[x, y]| shake.even_out(DVec3::new(x, y, 1.0)));
        assert_eq!(evened[2], DVec3::new(0.0, -5.0, 1.0));
    }
}
