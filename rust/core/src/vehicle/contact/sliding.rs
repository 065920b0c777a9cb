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
/// A crash lasts until the two are this many metres apart, however the script goes on pushing. A face
/// is the same one while the cosine between its normals is above this.
const PARTED: f64 = 0.2;
const SAME_FACE: f64 = 0.7;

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
        let (start, goal) = (from.position, to);
        for _ in 0..MAX_SWEEPS {
            if from.position.distance(to) < NEGLIGIBLE {
                break;
            }
            match sweep(&from, to - from.position, &passed) {
                None => {
                    from.position = to;
                    break;
                }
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
        // A sweep also pushes it out of what has run into it. Only the real one gives way to that.
        let is_pushed_back = from.position.distance(goal) > start.distance(goal);
        Self { position: if is_pushed_back { start } else { from.position }, normals }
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

/// A sharp change of such a body's velocity, with something there that explains it.
#[derive(Clone, Copy, Debug)]
pub struct Jerk {
    pub hit: Hit,
    /// The body's velocity until then.
    before: DVec3,
}

impl Jerk {
    /// The crash that it is, if any. An `other` body that slides may have been stopped or pushed back already.
    pub fn crash(self, other: Option<&Slider>, profile: &Profile) -> Option<Contact> {
        let Hit { other: id, position, normal, velocity, .. } = self.hit;
        let closing_speed =
            (other.map_or(velocity, |it| it.fastest(normal)) - self.before).dot(normal);
        let contact =
            Contact { other: id, kind: Obstruction::Fixed, position, normal, closing_speed };
        (closing_speed >= profile.impact_speed).then_some(contact)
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
    /// In the last steps, the newest first.
    velocities: [DVec3; 3],
    /// Its last crash, while that lasts.
    crash: Option<Contact>,
    is_replica: bool,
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
        (self.last, self.velocities, self.crash) = Default::default();
    }

    /// Notes whether it is a replica, and returns whether it has ceased to be one.
    pub fn note_role(&mut self, is_replica: bool) -> bool {
        std::mem::replace(&mut self.is_replica, is_replica) && !is_replica
    }

    /// Notes a crash, and returns whether it is another than the one that still lasts.
    pub fn note_crash(&mut self, crash: &Contact) -> bool {
        !self.crash.replace(*crash).is_some_and(|it| is_at(&it, crash.other, crash.normal))
    }

    /// Of its last velocities, the one that has gone most in this `direction`.
    pub fn fastest(&self, direction: DVec3) -> DVec3 {
        let along = |velocity: &DVec3| velocity.dot(direction);
        self.velocities.into_iter().max_by(|a, b| along(a).total_cmp(&along(b))).unwrap_or_default()
    }

    /// Takes the `pose` that the last tick has left it at. Returns what has turned it aside on its way there.
    pub fn feel(
        &mut self,
        pose: Pose,
        ground: Ground,
        sweep: Sweep,
        profile: &Profile,
        now: LocalTime,
    ) -> Option<Jerk> {
        let last_deck = self.deck().copied();
        self.ground = ground;
        self.carried = match last_deck.zip(self.deck()) {
            Some((from, to)) if from.id == to.id => {
                pose.relative_to(&from.pose).within(&to.pose).offset_from(&pose)
            }
            _ => Twist::ZERO,
        };
        self.crash = self.crash.filter(|crash| {
            let hit = sweep(&pose.moved(self.carried), crash.normal * -PARTED, &[]);
            hit.is_some_and(|it| is_at(crash, it.other, it.normal))
        });
        let (last, then) = self.last.replace((pose, now)).filter(|(_, then)| *then < now)?;
        let (step, [newer, older, _]) = (now - then, self.velocities);
        let motion = Motion { pose, velocity: pose.offset_from(&last) / step };
        self.velocities = [motion.velocity.linear, newer, older];

        // One fast step may be the game's putting it somewhere.
        let before = if newer.length_squared() < older.length_squared() { newer } else { older };
        let up = Upright::of(&motion);
        let change = (motion.velocity.linear - before).reject_from_normalized(up);
        if !(motion.is_sane() && change.length() >= profile.impact_speed / 2.0) {
            return None;
        }
        let travel = (before * step - self.carried.linear).length().max(change.length() * step);
        let way = -change.normalize() * travel;
        let hit = sweep(&pose.moved(self.carried), way * LOOK_AHEAD, &[])?;
        let explains = hit.normal.dot(up).abs() < UPRIGHT
            && change.dot(hit.normal) >= profile.impact_speed / 2.0;
        explains.then_some(Jerk { hit, before })
    }
}

/// Whether a `crash` is with the face of the body `other` that has this `normal`.
fn is_at(crash: &Contact, other: u64, normal: DVec3) -> bool {
    crash.other == other && crash.normal.dot(normal) > SAME_FACE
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

    #[test]
    fn a_replica_is_not_pushed_away_by_what_has_run_into_it() {
        let inside = Pose { position: DVec3::X * 1.2, ..Pose::default() };
        let to = DVec3::X * 1.21;
        assert_eq!(Slide::new(inside, to, DVec3::X, |_| None, &wall).position, inside.position);
    }

    /// The closing speed of its first crash, if it is at these places in each tenth of a second.
    fn crash(places: &[f64]) -> Option<f64> {
        let mut slider = Slider::default();
        places.iter().zip(0..).find_map(|(x, tick)| {
            let pose = Pose { position: DVec3::X * *x, ..Pose::default() };
            let now = LocalTime(f64::from(tick) / 10.0);
            let jerk = slider.feel(pose, Ground::Unknown, &wall, &Profile::default(), now)?;
            Some(jerk.crash(None, &Profile::default())?.closing_speed.round())
        })
    }

    #[test]
    fn a_stop_at_a_wall_is_a_crash_but_braking_and_being_put_there_are_none() {
        assert_eq!(crash(&[-2.5, -1.5, -0.5, 0.5, 1.0, 1.0]), Some(10.0));
        assert_eq!(crash(&[-5.0, -4.0, -3.0, -2.0, -2.0, -2.0]), None);
        assert_eq!(crash(&[-5.0, -5.0, -5.0, 1.0, 1.0, 1.0]), None);
    }
}
