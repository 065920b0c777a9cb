//! Dead reckoning in closed form.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::{Motion, Prediction, Snapshot, Twist, ease};

/// A path that bends faster than this, in radians a second, is a slow body being pushed about
/// rather than a vehicle in a turn.
const MAX_TURN_RATE: f64 = 3.0;
/// The time constant with which a change of yaw rate dies away, in seconds: about how long a car
/// takes to settle into a turn.
const SWING_TIME: f64 = 0.12;

/// Where `snapshot`'s body will be `ahead` seconds later.
pub fn predict(snapshot: &Snapshot, prediction: Prediction, ahead: f64) -> Motion {
    let Motion { pose, velocity } = snapshot.motion;
    let up = snapshot.up;
    let frame = if prediction == Prediction::Acceleration { turning_frame(snapshot) } else { None };
    let frame = frame.or_else(|| (up != DVec3::Y).then(|| DQuat::from_rotation_arc(DVec3::Y, up)));
    let into_frame = |vector| frame.map_or(vector, |frame| frame.inverse() * vector);
    let (linear, acceleration) = (into_frame(velocity.linear), into_frame(snapshot.acceleration));
    let ground = linear.xz();
    let ((travel, ground), climb) = match prediction {
        Prediction::Straight => ((ground * ahead, ground), 0.0),
        // From x towards z is clockwise seen from above, hence the sign.
        Prediction::YawRate => (arc(ground, 0.0, -velocity.angular.dot(up), ahead), 0.0),
        Prediction::Acceleration => {
            let steep = linear.y.abs() > ground.length() + 1.0;
            let along = if steep { parabola } else { accelerate };
            (along(ground, acceleration.xz(), ahead), acceleration.y)
        }
    };
    let swing =
        if prediction == Prediction::Acceleration { snapshot.yaw_acceleration } else { 0.0 };
    let extra_yaw_rate = swing * SWING_TIME * ease(ahead.max(0.0), SWING_TIME);
    let extra_yaw = (swing * ahead.max(0.0) - extra_yaw_rate) * SWING_TIME;
    let rise = (linear.y + 0.5 * climb * ahead) * ahead;
    let into_world = |vector| frame.map_or(vector, |frame| frame * vector);
    Motion {
        pose: pose.moved(Twist {
            linear: into_world(DVec3::new(travel.x, rise, travel.y)),
            angular: velocity.angular * ahead + up * extra_yaw,
        }),
        velocity: Twist {
            linear: into_world(DVec3::new(ground.x, linear.y + climb * ahead, ground.y)),
            angular: velocity.angular + up * extra_yaw_rate,
        },
    }
}

/// The angular velocity at which a moving body's path bends.
pub(crate) fn path_turn(snapshot: &Snapshot) -> DVec3 {
    let velocity = snapshot.motion.velocity.linear;
    velocity.cross(snapshot.acceleration) / velocity.length_squared()
}

/// For a body that turns with its path, as in a loop: the axes in which that turn is level.
fn turning_frame(snapshot: &Snapshot) -> Option<DQuat> {
    let (angular, turn) = (snapshot.motion.velocity.angular, path_turn(snapshot));
    let agrees = angular.distance_squared(turn) < 0.25 * turn.length_squared();
    agrees.then(|| DQuat::from_rotation_arc(DVec3::Y, turn.normalize() * turn.y.signum()))
}

/// The part of the upward acceleration in [`predict`] that no bend of the path explains. It comes
/// from springs, and is over in a moment, so a body that is placed by it would start in mid-air.
pub(crate) fn rebound(snapshot: &Snapshot, prediction: Prediction) -> f64 {
    let Twist { linear, angular } = snapshot.motion.velocity;
    let unexplained =
        snapshot.acceleration.dot(snapshot.up) - angular.cross(linear).dot(snapshot.up).max(0.0);
    if prediction == Prediction::Acceleration { unexplained.max(0.0) } else { 0.0 }
}

/// Travel and final velocity under an acceleration that turns with the path. Braking ends at a
/// standstill rather than in reverse.
fn accelerate(velocity: DVec2, acceleration: DVec2, time: f64) -> (DVec2, DVec2) {
    let speed_squared = velocity.length_squared();
    if speed_squared < 1e-6 {
        return parabola(velocity, acceleration, time);
    }
    let growth = velocity.dot(acceleration) / speed_squared;
    let turn_rate = velocity.perp_dot(acceleration) / speed_squared;
    let time = if growth < 0.0 { time.min(-growth.recip()) } else { time };
    if turn_rate.abs() > MAX_TURN_RATE {
        return parabola(velocity, acceleration, time);
    }
    arc(velocity, growth, turn_rate, time)
}

/// Travel and final velocity under a constant acceleration. It suits a path too steep for its
/// shadow on the ground to mean anything, as at the side of a loop.
fn parabola(velocity: DVec2, acceleration: DVec2, time: f64) -> (DVec2, DVec2) {
    ((velocity + acceleration * (0.5 * time)) * time, velocity + acceleration * time)
}

/// Travel and final velocity when the velocity is `velocity × (1 + growth t) × e^(i turn_rate t)`,
/// with the ground as the complex plane.
fn arc(velocity: DVec2, growth: f64, turn_rate: f64, time: f64) -> (DVec2, DVec2) {
    let angle = turn_rate * time;
    let turned = DVec2::from_angle(angle);
    // The integrals of e^(i angle s) and s e^(i angle s) for s from 0 to 1.
    let (steady, growing) = if angle.abs() < 1e-4 {
        (DVec2::new(1.0, angle / 2.0), DVec2::new(0.5, angle / 3.0))
    } else {
        let steady = -(turned - DVec2::X).perp() / angle;
        (steady, -(turned - steady).perp() / angle)
    };
    (
        velocity.rotate(steady + growing * (growth * time)) * time,
        velocity.rotate(turned) * (1.0 + growth * time),
    )
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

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
