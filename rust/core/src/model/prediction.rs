//! Dead reckoning in closed form.

use glam::{DVec2, DVec3};

use super::{Motion, Prediction, Snapshot, Twist, WorldTime, ease};

/// A path that bends faster than this, in radians a second, is a slow body being pushed about
/// rather than a vehicle in a turn.
const MAX_TURN_RATE: f64 = 3.0;
/// The time constant with which a change of yaw rate dies away, in seconds: about how long a car
/// takes to settle into a turn.
const SWING_TIME: f64 = 0.12;

/// Where `snapshot`'s body will be `ahead` seconds later.
pub fn predict(snapshot: &Snapshot, prediction: Prediction, ahead: f64) -> Motion {
    Arc::new(snapshot, prediction).after(ahead)
}

/// One snapshot, carried forward. Its velocity is the sum of a part that turns in a plane, and a
/// part under constant acceleration.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arc {
    start: WorldTime,
    from: Motion,
    /// The part that turns, and that turned to the left by a right angle.
    turning: [DVec3; 2],
    /// Its growth as a share of it, and its turn in radians, each in a second.
    growth: f64,
    turn_rate: f64,
    /// The seconds after which braking has stopped the body.
    stop: f64,
    /// The other part's acceleration until then, and that which goes on.
    braking: DVec3,
    climb: DVec3,
    /// The change of the yaw rate in a second, as a vector.
    swing: DVec3,
}

impl Arc {
    /// The one that `prediction` gives.
    pub fn new(snapshot: &Snapshot, prediction: Prediction) -> Self {
        let Twist { linear, angular } = snapshot.motion.velocity;
        let (start, from) = (snapshot.world_time(), snapshot.motion);
        let mut arc = Self { start, from, stop: f64::INFINITY, ..Self::default() };
        let is_measured = prediction == Prediction::Acceleration;
        let up = is_measured.then(|| turning_axis(snapshot)).flatten().unwrap_or(snapshot.up);
        let level = linear.reject_from_normalized(up);
        arc.turning = [level, up.cross(level)];
        if prediction == Prediction::YawRate {
            arc.turn_rate = angular.dot(up);
        } else if is_measured {
            arc.swing = snapshot.up * snapshot.yaw_acceleration;
            arc.climb = snapshot.acceleration.project_onto_normalized(up);
            arc.accelerate(snapshot.acceleration - arc.climb, linear.dot(up));
        }
        arc
    }

    /// The time of its snapshot.
    pub fn start(&self) -> WorldTime {
        self.start
    }

    /// The motion `ahead` seconds after that.
    pub fn after(&self, ahead: f64) -> Motion {
        let (Self { from, turning: [level, left], .. }, time) = (*self, ahead.min(self.stop));
        let (travel, heading) = turn(self.growth, self.turn_rate, time);
        let rising = from.velocity.linear - level;
        let swung = SWING_TIME * ease(ahead.max(0.0), SWING_TIME);
        let linear = level * travel.x
            + left * travel.y
            + self.braking * (0.5 * time * time)
            + (rising + self.climb * (0.5 * ahead)) * ahead;
        let angular =
            from.velocity.angular * ahead + self.swing * ((ahead.max(0.0) - swung) * SWING_TIME);
        let velocity = Twist {
            linear: level * heading.x
                + left * heading.y
                + self.braking * time
                + rising
                + self.climb * ahead,
            angular: from.velocity.angular + self.swing * swung,
        };
        Motion { pose: from.pose.moved(Twist { linear, angular }), velocity }
    }

    /// Has a level `acceleration` turn with the path. Braking ends at a standstill rather than in reverse.
    /// It stays as it is on a path that is `rising` too steeply for its shadow on the ground to mean
    /// anything, as at the side of a loop.
    fn accelerate(&mut self, acceleration: DVec3, rising: f64) {
        let [level, left] = self.turning;
        let square = level.length_squared();
        let (growth, turn_rate) =
            (level.dot(acceleration) / square, left.dot(acceleration) / square);
        let has_way = square >= 1e-6 && rising.abs() <= square.sqrt() + 1.0;
        if has_way && growth < 0.0 {
            self.stop = -growth.recip();
        }
        if has_way && turn_rate.abs() <= MAX_TURN_RATE {
            (self.growth, self.turn_rate) = (growth, turn_rate);
        } else {
            self.braking = acceleration;
        }
    }
}

/// The angular velocity at which a moving body's path bends.
pub(crate) fn path_turn(snapshot: &Snapshot) -> DVec3 {
    let velocity = snapshot.motion.velocity.linear;
    velocity.cross(snapshot.acceleration) / velocity.length_squared()
}

/// For a body that turns with its path, as in a loop: the axis of that turn.
fn turning_axis(snapshot: &Snapshot) -> Option<DVec3> {
    let (angular, turn) = (snapshot.motion.velocity.angular, path_turn(snapshot));
    (angular.distance_squared(turn) < 0.25 * turn.length_squared()).then(|| turn.normalize())
}

/// Travel and final velocity when the velocity is `(1 + growth t) × e^(i turn_rate t)`, with the
/// ground as the complex plane.
fn turn(growth: f64, turn_rate: f64, time: f64) -> (DVec2, DVec2) {
    let angle = turn_rate * time;
    let turned = DVec2::from_angle(angle);
    // The integrals of e^(i angle s) and s e^(i angle s) for s from 0 to 1.
    let (steady, growing) = if angle.abs() < 1e-4 {
        (DVec2::new(1.0, angle / 2.0), DVec2::new(0.5, angle / 3.0))
    } else {
        let steady = -(turned - DVec2::X).perp() / angle;
        (steady, -(turned - steady).perp() / angle)
    };
    ((steady + growing * (growth * time)) * time, turned * (1.0 + growth * time))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use glam::Vec3Swizzles;

    use super::*;

    fn driving(velocity: DVec3, acceleration: DVec3) -> Snapshot {
        let mut snapshot = Snapshot { acceleration, ..Snapshot::default() };
        snapshot.motion.velocity.linear = velocity;
        snapshot
    }

    #[test]
    fn a_braking_turn_matches_small_steps() {
        let snapshot = driving(DVec3::new(20.0, 0.0, 0.0), DVec3::new(-6.0, 0.0, 8.0));
        let stepped: DVec2 = (0..50_000)
            .map(|step| (f64::from(step) + 0.5) * 1e-5)
            .map(|t| DVec2::from_angle(0.4 * t) * (20.0 - 6.0 * t) * 1e-5)
            .sum();
        let predicted = predict(&snapshot, Prediction::Acceleration, 0.5).pose.position;
        assert_abs_diff_eq!(predicted.xz().distance(stepped), 0.0, epsilon = 1e-6);
    }

    #[test]
    fn braking_ends_at_a_standstill() {
        let snapshot = driving(DVec3::new(2.0, 0.0, 0.0), DVec3::new(-10.0, 0.0, 0.0));
        let motion = predict(&snapshot, Prediction::Acceleration, 1.0);
        assert_abs_diff_eq!(motion.pose.position.x, 0.2, epsilon = 1e-9);
        assert_abs_diff_eq!(motion.velocity.linear.x, 0.0, epsilon = 1e-9);
    }

    #[test]
    fn the_path_turns_the_way_the_body_does() {
        let mut snapshot = driving(DVec3::new(0.0, 0.0, 10.0), DVec3::ZERO);
        snapshot.motion.velocity.angular.y = 0.8;
        let motion = predict(&snapshot, Prediction::YawRate, 1.0);
        let nose = motion.pose.rotation * DVec3::Z;
        assert_abs_diff_eq!(motion.velocity.linear.distance(nose * 10.0), 0.0, epsilon = 1e-9);
    }
}
