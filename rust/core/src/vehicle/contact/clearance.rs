//! Keeping a replica out of the vehicles around it.
//!
//! Catching up is no blow, so a correction never leads into another vehicle. Beyond that, a replica gives
//! way as far as its place may be wrong. It does so by shifts that keep the two from touching, so the other
//! feels nothing. A crash that would use up that room before its news can come goes ahead at once.

use glam::DVec3;

use crate::model::{Hull, Motion, Mover, Pose, Reading, Twist, UPRIGHT};
use crate::vehicle::tick::Tick;

/// A contact with another estimate is only a guess, which the snapshots will bring if it is right. There
/// it gives way by this many metres for the square of the speed that its driver's swerves may have added.
const GUESS_SLACK: f64 = 0.8;
/// The gap that it keeps while it gives way, in metres: more than an engine takes for a touch.
const GAP: f64 = 0.03;
/// The speed at which it opens that gap, in metres a second.
const OPENING_SPEED: f64 = 0.5;
/// Hulls touch within this many metres either way, which is about an engine's own tolerance.
const TOUCH: f64 = 0.02;
/// A pose that is only this many metres deeper in a neighbour is no deeper, so that it can slide along one.
const PLAY: f64 = 0.005;
/// At speed, it stays against a real vehicle until its estimate is this many metres off. Else the noise of the
/// snapshots would break a lean up into knocks.
const CLING: f64 = 0.1;
/// Hulls that are further inside each other than this many metres say nothing of the shapes in them,
/// as with a car on a flatbed.
const INSIDE: f64 = 0.6;

/// One replica in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Clearance<'a> {
    pub hull: &'a Hull,
    pub up: DVec3,
    /// Where it was a step ago, and where physics has taken it from there.
    pub last: Pose,
    pub body: Motion,
    /// Where the estimate has it now.
    pub estimate: DVec3,
    /// Of the newest snapshot, in seconds.
    pub age: f64,
    /// How far off the estimate may be for want of news, in metres.
    pub leeway: f64,
    /// How hard its driver has lately swerved, in metres a second squared.
    pub swerving: f64,
    pub step: f64,
}

impl Clearance<'_> {
    /// The shift that keeps the `wanted` pose clear of the `neighbours`. It leads into no scenery.
    pub fn shift(&self, wanted: Pose, neighbours: &[Mover], reading: &Reading) -> Twist {
        let clear = neighbours.iter().fold(wanted, |pose, other| self.keep(pose, other));
        // One whose news is late may overlap another estimate sooner than it may knock a real vehicle.
        let spares_real = self.leeway > 0.0 && neighbours.iter().any(|it| it.is_real);
        let solid = neighbours.iter().filter(|it| it.is_real || !spares_real);
        let share = solid.map(|other| self.free_share(&clear, other)).fold(1.0, f64::min);
        let shift = if share < 1.0 {
            self.body.pose.lerp(&clear, share).offset_from(&wanted)
        } else {
            Twist { linear: clear.position - wanted.position, ..Twist::ZERO }
        };
        Twist { linear: reading.along_scenery(shift.linear), ..shift }
    }

    /// How much of the way from where physics has put it to `pose` leads no deeper into the `other`. In a
    /// pack, the way out of one neighbour may be the way into the next.
    fn free_share(&self, pose: &Pose, other: &Mover) -> f64 {
        let way_out = |pose: &Pose| self.hull.way_out(pose, &other.hull, &other.motion.pose);
        let (out, depth) = way_out(pose);
        if depth <= TOUCH || out.dot(self.up).abs() > UPRIGHT {
            return 1.0;
        }
        let (_, by_physics) = way_out(&self.body.pose);
        let allowed = by_physics.max(TOUCH) + PLAY;
        if depth <= allowed || by_physics > INSIDE {
            return 1.0;
        }
        (allowed - by_physics) / (depth - by_physics)
    }

    fn keep(&self, wanted: Pose, other: &Mover) -> Pose {
        let way_out = |pose: &Pose, of: &Pose| self.hull.way_out(pose, &other.hull, of);
        let (out, depth) = way_out(&wanted, &other.motion.pose);
        if depth < -GAP - CLING || out.dot(self.up).abs() > UPRIGHT {
            return wanted;
        }
        let before = other.motion.pose.moved(other.motion.velocity * -self.step);
        let (_, last_depth) = way_out(&self.last, &before);
        if last_depth > INSIDE {
            return wanted;
        }
        let (_, by_physics) = way_out(&self.body.pose, &other.motion.pose);
        let off_estimate = |pose: &Pose| (pose.position - self.estimate).dot(out);
        let guess = if other.is_real { 0.0 } else { (self.swerving * self.age).powi(2) };
        let slack = self.leeway + guess * GUESS_SLACK;
        let closing = (other.motion.velocity - self.body.velocity).linear.dot(out);
        let is_leaning =
            other.is_real && by_physics > -TOUCH && other.travels_with(self.body.velocity.linear);

        let mut kept = depth.min(by_physics.max(TOUCH));
        if slack > (closing * self.age / 2.0).max(0.0) {
            let clear = (last_depth - OPENING_SPEED * self.step).max(-GAP);
            kept = kept.min(clear.max(depth - (slack - off_estimate(&wanted))));
        } else if is_leaning && off_estimate(&self.body.pose) > -CLING {
            kept = kept.max(by_physics.min(0.0));
        }
        Pose { position: wanted.position + out * (depth - kept), ..wanted }
    }
}

/// Where a body must go that coasts for lack of snapshots, if it has to give way. It could be anywhere, so
/// it gives way to all, and without limit.
pub fn coast_clear(reading: &Reading, up: DVec3, tick: &Tick) -> Option<Motion> {
    let body = reading.motion;
    let clearance = Clearance {
        hull: tick.hull,
        up,
        last: body.pose.moved(body.velocity * -tick.step),
        body,
        estimate: body.pose.position,
        age: 0.0,
        leeway: f64::INFINITY,
        swerving: 0.0,
        step: tick.step,
    };
    let shift = clearance.shift(body.pose, tick.neighbours, reading);
    let clear =
        Motion { pose: body.pose.moved(shift), velocity: body.velocity + shift / tick.step };
    (shift != Twist::ZERO && clear.is_finite()).then_some(clear)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::model::{Contact, Obstruction};

    const CAR: Hull = Hull::cuboid(DVec3::ZERO, DVec3::new(0.9, 0.45, 2.1));
    const STEP: f64 = 0.01;

    fn at(x: f64) -> Pose {
        Pose { position: DVec3::X * x, ..Pose::default() }
    }

    /// A replica that physics has taken to `x` at this `speed`, beside a car at 1.8, which it touches at 0.
    fn replica(x: f64, speed: f64, estimate: f64) -> Clearance<'static> {
        Clearance {
            hull: &CAR,
            up: DVec3::Y,
            last: at(x - speed * STEP),
            body: Motion {
                pose: at(x),
                velocity: Twist { linear: DVec3::new(speed, 0.0, 30.0), ..Twist::ZERO },
            },
            estimate: DVec3::X * estimate,
            age: 0.2,
            leeway: 0.0,
            swerving: 4.0,
            step: STEP,
        }
    }

    fn kept(replica: Clearance, wanted: f64, is_real: bool) -> f64 {
        let motion =
            Motion { pose: at(1.8), velocity: Twist { linear: DVec3::Z * 30.0, ..Twist::ZERO } };
        replica
            .keep(at(wanted), &Mover { motion, hull: CAR, is_real, ..Mover::default() })
            .position
            .x
    }

    #[test]
    fn a_correction_stops_at_a_real_car_and_a_crash_does_not() {
        assert_abs_diff_eq!(kept(replica(-0.05, 0.0, 1.0), 0.2, true), TOUCH, epsilon = 1e-9);
        assert_abs_diff_eq!(kept(replica(0.2, 20.0, 0.2), 0.2, true), 0.2, epsilon = 1e-9);
    }

    #[test]
    fn it_gives_way_to_another_estimate_as_far_as_its_driver_may_have_swerved() {
        let rub = replica(-0.02, 1.0, 0.3);
        assert_abs_diff_eq!(kept(rub, 0.0, false), -GAP, epsilon = 1e-9);
        assert!(kept(Clearance { swerving: 0.0, ..rub }, 0.0, false) > -1e-9, "a steady driver");
        assert!(kept(replica(-0.02, 1.0, 0.9), 0.0, false) > -1e-9, "its room is used up");
        assert!(kept(replica(0.1, 20.0, 0.1), 0.1, false) > 0.09, "a crash");
    }

    #[test]
    fn it_gives_way_to_a_real_car_only_when_its_news_is_late() {
        let blow = replica(0.02, 5.0, 0.02);
        assert!(kept(blow, 0.02, true) > 0.0);
        assert_abs_diff_eq!(
            kept(Clearance { leeway: 2.0, ..blow }, 0.02, true),
            -GAP,
            epsilon = 1e-9
        );
    }

    #[test]
    fn it_does_not_give_way_into_a_wall() {
        let late = Clearance { leeway: 5.0, ..replica(0.02, 5.0, 0.02) };
        let other =
            Mover { motion: Motion { pose: at(1.8), ..late.body }, hull: CAR, ..Mover::default() };
        let (position, normal) = (DVec3::ZERO, DVec3::X);
        let wall =
            Contact { other: 1, kind: Obstruction::Fixed, position, normal, closing_speed: 0.0 };
        let shift =
            |contacts| late.shift(at(0.02), &[other], &Reading { contacts, ..Reading::default() });
        assert!(shift(&[]).linear.x < 0.0);
        assert_eq!(shift(std::slice::from_ref(&wall)), Twist::ZERO);
    }

    #[test]
    fn it_does_not_give_way_to_one_car_into_another() {
        let late = Clearance { leeway: 5.0, ..replica(0.2, 20.0, 0.2) };
        let velocity = Twist { linear: DVec3::Z * 30.0, ..Twist::ZERO };
        let car =
            |x| Mover { motion: Motion { pose: at(x), velocity }, hull: CAR, ..Mover::default() };
        let (left, right) = (car(-1.6), car(1.8));
        let shift = |cars: &[Mover]| late.shift(at(0.2), cars, &Reading::default()).linear.x;
        assert!(shift(&[right]) < -0.1);
        for cars in [[left, right], [right, left]] {
            assert!(shift(&cars) > -TOUCH - 2.0 * PLAY, "{}", shift(&cars));
        }
        assert!(
            shift(&[left, Mover { is_real: true, ..right }]) < -0.1,
            "but for a real one's sake"
        );
    }

    #[test]
    fn a_lean_outlasts_a_small_error() {
        assert_abs_diff_eq!(kept(replica(0.0, 0.0, -0.05), -0.02, true), 0.0, epsilon = 1e-9);
        assert_abs_diff_eq!(kept(replica(0.0, 0.0, -0.3), -0.02, true), -0.02, epsilon = 1e-9);
    }
}
