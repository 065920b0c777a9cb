//! A body that the game slides along whatever is in its way, as a kart or a person.
//!
//! The engine never stops such a body, and pushes all else out of it. So its replica is swept to its place,
//! and stops where the real one's own code would.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::model::{
    Contact, Deck, Ground, Hit, LocalTime, Motion, Mover, Obstruction, Pose, Profile, Sweep, Twist,
    UPRIGHT, along,
};
use crate::vehicle::publishing::Upright;

/// The most sweeps of one move.
const MAX_SWEEPS: usize = 5;
/// What is left of a move is dropped if it is shorter than this many metres.
const NEGLIGIBLE: f64 = 1e-4;
/// A real body that is this many metres beyond some scenery has got through or round it.
const BEYOND: f64 = 0.1;
/// What has stopped or struck a body is looked for this many steps away, since that may have moved on.
const LOOK_AHEAD: f64 = 1.5;

/// How a replica's move has ended.
#[derive(Debug, Default)]
pub struct Slide {
    pub position: DVec3,
    /// Of all that it has slid along.
    pub normals: ArrayVec<DVec3, MAX_SWEEPS>,
}

impl Slide {
    /// Slides a body `from` a pose `to` a position. It passes what its real one is `known` to have got
    /// beyond, as up a step or through a door that is still shut here. `mover_of` knows the vehicles.
    pub fn new(
        mut from: Pose,
        mut to: DVec3,
        known: DVec3,
        mover_of: impl Fn(&Hit) -> Option<Mover>,
        sweep: Sweep,
    ) -> Self {
        let (mut normals, mut passed) = (ArrayVec::new(), ArrayVec::<_, MAX_SWEEPS>::new());
        for _ in 0..MAX_SWEEPS {
            if from.position.distance(to) < NEGLIGIBLE {
                break;
            }
            match sweep(&from, to - from.position, &passed) {
                None => return Self { position: to, normals },
                Some(hit) if (hit.stop - known).dot(hit.normal) > margin(mover_of(&hit)) => {
                    passed.push(hit.other);
                }
                Some(hit) => {
                    normals.push(hit.normal);
                    from.position = hit.stop;
                    to = hit.stop + along(to - hit.stop, normals.iter().copied());
                }
            }
        }
        Self { position: from.position, normals }
    }
}

/// How far a real body must be beyond an obstacle for its replica to pass that. Another replica may itself
/// be out of place, and a vehicle of this peer's would be thrown aside.
fn margin(obstacle: Option<Mover>) -> f64 {
    match obstacle {
        None => BEYOND,
        Some(vehicle) if vehicle.is_own => f64::INFINITY,
        Some(vehicle) => vehicle.hull.half_size.min_element() * 2.0,
    }
}

/// Watches such a body from tick to tick, be it real or a replica.
#[derive(Debug, Default)]
pub struct Slider {
    ground: Ground,
    /// How its deck has taken it along since the last tick.
    carried: Twist,
    /// Its pose in the last tick, and when that was.
    last: Option<(Pose, LocalTime)>,
    /// In the last two steps, the newest first.
    velocities: [DVec3; 2],
}

impl Slider {
    /// What is under it in this tick.
    pub fn ground(&self) -> Ground {
        self.ground
    }

    pub fn deck(&self) -> Option<&Deck> {
        let Ground::Deck(deck) = &self.ground else { return None };
        Some(deck)
    }

    /// How its deck has taken it along since the last tick.
    pub fn carried(&self) -> Twist {
        self.carried
    }

    /// Forgets how it has moved, since it has jumped.
    pub fn note_jump(&mut self) {
        (self.last, self.velocities) = Default::default();
    }

    /// Takes the `pose` that the last tick has left it at. Returns what it has crashed into on its way there.
    pub fn feel(
        &mut self,
        pose: Pose,
        ground: Ground,
        sweep: Sweep,
        profile: &Profile,
        now: LocalTime,
    ) -> Option<Contact> {
        let last_deck = self.deck().copied();
        self.ground = ground;
        self.carried = match last_deck.zip(self.deck()) {
            Some((from, to)) if from.id == to.id => {
                pose.relative_to(&from.pose).within(&to.pose).offset_from(&pose)
            }
            _ => Twist::ZERO,
        };
        let (last, then) = self.last.replace((pose, now)).filter(|(_, then)| *then < now)?;
        let (step, [newer, older]) = (now - then, self.velocities);
        let motion = Motion { pose, velocity: pose.offset_from(&last) / step };
        self.velocities = [motion.velocity.linear, newer];

        // One fast step may be the game's putting it somewhere.
        let before = if newer.length_squared() < older.length_squared() { newer } else { older };
        let up = Upright::of(&motion);
        let change = (motion.velocity.linear - before).reject_from_normalized(up);
        if !(motion.is_sane() && change.length() >= profile.impact_speed / 2.0) {
            return None;
        }
        let travel = (before * step - self.carried.linear).length().max(change.length() * step);
        let way = -change.normalize() * travel;
        let Hit { other, position, normal, velocity, .. } =
            sweep(&pose.moved(self.carried), way * LOOK_AHEAD, &[])?;
        let closing_speed = (velocity - before).dot(normal);
        let is_crash = normal.dot(up).abs() < UPRIGHT
            && closing_speed >= profile.impact_speed
            && change.dot(normal) >= profile.impact_speed / 2.0;
        let kind = Obstruction::Fixed;
        is_crash.then_some(Contact { other, kind, position, normal, closing_speed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A wall that stops a body at x = 1.
    fn wall(from: &Pose, way: DVec3, passed: &[u64]) -> Option<Hit> {
        let share = (1.0 - from.position.x) / way.x;
        (passed.is_empty() && way.x > 0.0 && share < 1.0).then(|| Hit {
            stop: from.position + way * share,
            other: 7,
            normal: DVec3::NEG_X,
            ..Hit::default()
        })
    }

    #[test]
    fn a_replica_slides_along_a_wall_unless_the_real_one_has_got_beyond_that() {
        let end = |known: f64, vehicle: Option<Mover>| {
            let to = DVec3::new(2.0, 0.0, 2.0);
            Slide::new(Pose::default(), to, DVec3::X * known, |_| vehicle, &wall).position
        };
        let (stopped, through) = (DVec3::new(1.0, 0.0, 2.0), DVec3::new(2.0, 0.0, 2.0));
        let (replica, own) = (Mover::default(), Mover { is_own: true, ..Mover::default() });
        assert_eq!([end(1.0, None), end(1.5, None)], [stopped, through]);
        assert_eq!([end(1.5, Some(replica)), end(2.0, Some(replica))], [stopped, through]);
        assert_eq!(end(9.0, Some(own)), stopped);
    }

    /// The closing speed of its first crash, if it is at these places in each tenth of a second.
    fn crash(places: &[f64]) -> Option<f64> {
        let mut slider = Slider::default();
        places.iter().zip(0..).find_map(|(x, tick)| {
            let pose = Pose { position: DVec3::X * *x, ..Pose::default() };
            let now = LocalTime(f64::from(tick) / 10.0);
            let contact = slider.feel(pose, Ground::Unknown, &wall, &Profile::default(), now)?;
            Some(contact.closing_speed.round())
        })
    }

    #[test]
    fn a_stop_at_a_wall_is_a_crash_but_braking_and_being_put_there_are_none() {
        assert_eq!(crash(&[-2.5, -1.5, -0.5, 0.5, 1.0, 1.0]), Some(10.0));
        assert_eq!(crash(&[-5.0, -4.0, -3.0, -2.0, -2.0, -2.0]), None);
        assert_eq!(crash(&[-5.0, -5.0, -5.0, 1.0, 1.0, 1.0]), None);
    }
}
