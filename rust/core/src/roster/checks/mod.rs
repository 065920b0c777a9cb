//! The host's checks of what a client says its vehicle does.

use glam::DVec3;

use crate::model::{Activity, Pose, SMOOTH_GAP, Snapshot, Violation};

/// How long a vehicle may be over the limit before it counts, in seconds.
const SPEEDING_TIME: f64 = 1.0;
/// How long after a crash, or after leaving a carrier, a vehicle that is slowing down may be over the
/// limit, in seconds.
const THROWN_TIME: f64 = 8.0;
/// For this many seconds after a crash it may also gain speed.
const IMPACT_TIME: f64 = 0.5;
/// Near another vehicle, this many metres a second over the limit count at once. A blast gives less.
const RAMMING_MARGIN: f64 = 50.0;
/// A vehicle that gains downward speed this fast, in metres a second squared, is falling.
const FALLING: f64 = 1.0;
/// So is one that sinks this fast, in metres a second, as at its terminal velocity.
const SINKING: f64 = 3.0;
/// With no limit, a vehicle may go this much faster than it says, in metres a second.
const UNCHECKED_SLACK: f64 = 50.0;
/// How far beyond its carrier's size a passenger can be, in metres: on a trailer, say.
const CARRIER_REACH: f64 = 30.0;
/// A passenger who has got in or out in a gap may have been carried this many metres a second in that.
const CARRIED_SPEED: f64 = 120.0;
/// A pose is known to be good once all has stayed well for this many seconds after it, since what
/// is under a vehicle is looked at only now and then.
const PROBATION: f64 = 0.5;

/// The host's numbers for its checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckRules {
    /// The limit is this many times a vehicle's expected top speed.
    pub speed_tolerance: f64,
    /// The longest move, in metres, beyond what the limit explains.
    pub jump_distance: f64,
    /// The longest stay in the air without falling, in seconds.
    pub hover_time: f64,
    /// Whether a vehicle that fails is put back, rather than only reported.
    pub enforced: bool,
}

impl Default for CheckRules {
    fn default() -> Self {
        Self { speed_tolerance: 1.6, jump_distance: 60.0, hover_time: 3.0, enforced: false }
    }
}

impl CheckRules {
    /// The speed that a vehicle with this expected `top_speed` may hit others at, if there is a limit.
    pub(super) fn hitting_limit(&self, top_speed: f64) -> Option<f64> {
        Some(self.limit(top_speed)).filter(|limit| limit.is_finite())
    }

    fn limit(&self, top_speed: f64) -> f64 {
        if top_speed > 0.0 { top_speed * self.speed_tolerance } else { f64::INFINITY }
    }
}

/// Why a snapshot does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The client has done this.
    Violation(Violation),
    /// It is a new node's, further from the old one's last than it could have driven. That is how a
    /// client looks that restarts a race before the host does.
    TooSoon,
}

/// What the host knows of a vehicle, besides its snapshots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings {
    /// In metres a second. 0 switches the speed check off.
    pub expected_top_speed: f64,
    /// Whether it should be falling: it cannot fly, and nothing is under it.
    pub unsupported: bool,
    /// The host's gravity where the vehicle is, if that is known.
    pub gravity: DVec3,
    /// The size of what carries it, in metres from the middle.
    pub carrier_radius: f64,
    /// Where the host's own node was made.
    pub home: Option<DVec3>,
    /// The highest speed among the vehicles that may be pushing or carrying it.
    pub escort_speed: f64,
    /// Some if another vehicle is in its reach.
    pub menace: Option<Menace>,
}

/// How a vehicle could hit another.
#[derive(Clone, Copy, Debug)]
pub enum Menace {
    /// It is moved by its transform, where one long step may look like any speed.
    Moved,
    /// Physics moves it.
    Simulated {
        /// How fast its rim goes round, in metres a second.
        rim_speed: f64,
    },
}

/// Watches one vehicle's snapshots.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    last: Option<Seen>,
    /// How much further it has gone than the limit explains, in metres.
    excess: f64,
    speeding_for: f64,
    hovering_for: f64,
    thrown_until: f64,
    carrier: Option<u16>,
    /// Whether its next snapshot is from a new node.
    is_renewed: bool,
    /// Whether it was first seen far from home, as a node is that has outlasted the host's restart.
    may_go_home: bool,
    /// Its last pose with nothing suspect about it.
    good: Option<Pose>,
    candidate: Option<(f64, Pose)>,
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    time: f64,
    pose: Pose,
    speed: f64,
    climb: f64,
    impacts: u8,
}

impl Watch {
    /// Goes on from where and when the host has put, or seen, the vehicle, if that is `known`.
    pub fn start_over(&mut self, known: Option<(Pose, f64)>) {
        let last =
            known.map(|(pose, time)| Seen { time, pose, speed: 0.0, climb: 0.0, impacts: 0 });
        let good = known.map(|(pose, _)| pose);
        *self = Self { last, good, may_go_home: self.may_go_home, ..Self::default() };
    }

    /// Where to put the vehicle back to.
    pub fn last_good(&self) -> Option<Pose> {
        self.good
    }

    /// The vehicle that it has last ridden in.
    pub fn carrier(&self) -> Option<u16> {
        self.carrier
    }

    /// The next snapshot is from a new node.
    pub fn note_renewal(&mut self) {
        self.is_renewed = true;
    }

    /// Takes the newest snapshot, whose pose in the world is `pose`.
    pub fn check(
        &mut self,
        snapshot: &Snapshot,
        pose: Pose,
        around: Surroundings,
        rules: &CheckRules,
    ) -> Result<(), Failure> {
        let is_home =
            around.home.is_some_and(|it| it.distance(pose.position) < rules.jump_distance);
        if self.is_renewed
            && self.clone().follow(snapshot, pose, around, rules) == Err(Violation::Jump)
        {
            if rules.enforced && !(self.may_go_home && is_home) {
                return Err(Failure::TooSoon);
            }
            *self = Self::default();
        }
        if self.last.is_none() {
            self.may_go_home = !is_home;
        }
        self.is_renewed = false;
        self.follow(snapshot, pose, around, rules).map_err(Failure::Violation)
    }

    fn follow(
        &mut self,
        snapshot: &Snapshot,
        pose: Pose,
        around: Surroundings,
        rules: &CheckRules,
    ) -> Result<(), Violation> {
        let up = (-around.gravity).normalize_or(DVec3::Y);
        let flat = |vector: DVec3| vector.reject_from_normalized(up);
        let speed = flat(snapshot.motion.velocity.linear).length();
        let mut now =
            Seen { time: snapshot.time, pose, speed, climb: 0.0, impacts: snapshot.impacts };
        let Some(last) = self.last else {
            (self.last, self.good, self.carrier) =
                (Some(now), self.good.or(Some(pose)), snapshot.carrier);
            return Ok(());
        };
        let (elapsed, moved) =
            ((now.time - last.time).max(0.001), pose.position - last.pose.position);
        now.climb = moved.dot(up) / elapsed;
        self.last = Some(now);
        let unseen = if elapsed > SMOOTH_GAP { elapsed } else { 0.0 };
        if snapshot.carrier.is_some() {
            self.ride(
                snapshot,
                moved.length() - CARRIED_SPEED * unseen,
                around.carrier_radius,
                rules,
            )?;
            self.good = Some(pose);
            return Ok(());
        }
        let has_alighted = self.carrier.take().is_some();
        if has_alighted || now.impacts != last.impacts {
            self.thrown_until = now.time + THROWN_TIME;
        }

        // A cheat gains nothing by claiming crashes, since they excuse only slowing down.
        let thrown = now.time < self.thrown_until && now.speed < last.speed;
        let limit =
            rules.limit(around.expected_top_speed).max(around.escort_speed * rules.speed_tolerance);
        let is_being_hit = now.time < self.thrown_until - THROWN_TIME + IMPACT_TIME;
        let ramming_speed = match around.menace {
            _ if thrown || is_being_hit => 0.0,
            None => 0.0,
            Some(Menace::Moved) => speed.min(last.speed),
            Some(Menace::Simulated { rim_speed }) => {
                speed.hypot(snapshot.motion.velocity.linear.dot(up).max(0.0)).max(rim_speed)
            }
        };
        let is_ramming = rules.enforced && ramming_speed > limit + RAMMING_MARGIN;
        let claimed = last.speed.max(now.speed) * 1.2 + UNCHECKED_SLACK;
        let explained = if limit.is_infinite() {
            claimed
        } else if thrown {
            limit.max(last.speed)
        } else {
            limit
        };
        let distance = flat(moved).length().hypot(moved.dot(up).max(0.0));
        let ridden = if has_alighted { CARRIED_SPEED * unseen } else { 0.0 };
        let step_excess = distance - (explained * elapsed).max(ridden);
        self.excess = (self.excess + step_excess).max(0.0);
        let counted = elapsed.min(0.25);
        self.speeding_for = if speed <= limit {
            0.0
        } else {
            self.speeding_for + if thrown { 0.0 } else { counted }
        };
        self.hover(&last, &now, snapshot, around);

        let violation = if step_excess > rules.jump_distance {
            Violation::Jump
        } else if self.excess > rules.jump_distance
            || self.speeding_for > SPEEDING_TIME
            || is_ramming
        {
            Violation::Speed
        } else if self.hovering_for > rules.hover_time {
            Violation::Hover
        } else {
            if self.excess + self.speeding_for > 0.0 || around.unsupported {
                self.candidate = None;
            } else if self.candidate.is_none_or(|(since, _)| now.time - since >= PROBATION) {
                self.good =
                    self.candidate.replace((now.time, pose)).map(|(_, pose)| pose).or(self.good);
            }
            return Ok(());
        };
        (self.excess, self.speeding_for, self.hovering_for) = (0.0, 0.0, 0.0);
        Err(violation)
    }

    /// A passenger goes as fast as its carrier, but must board from nearby and stay aboard.
    fn ride(
        &mut self,
        snapshot: &Snapshot,
        moved: f64,
        radius: f64,
        rules: &CheckRules,
    ) -> Result<(), Violation> {
        let boarded = std::mem::replace(&mut self.carrier, snapshot.carrier) != snapshot.carrier;
        let strayed = snapshot.motion.pose.position.length() > radius + CARRIER_REACH;
        if strayed || (boarded && moved > rules.jump_distance) {
            Err(Violation::Jump)
        } else {
            Ok(())
        }
    }

    fn hover(&mut self, last: &Seen, now: &Seen, snapshot: &Snapshot, around: Surroundings) {
        let elapsed = (now.time - last.time).max(0.001);
        let paused = snapshot.activity == Activity::Held
            && now.pose.position.distance(last.pose.position) < 0.01;
        let falling = now.climb < -SINKING || last.climb - now.climb > FALLING * elapsed;
        if !around.unsupported {
            self.hovering_for = 0.0;
        } else if falling {
            // Only as much as real falling earns, so that bobbing up and down does not reset it.
            self.hovering_for = (self.hovering_for
                + (last.climb.min(now.climb) * elapsed).min(0.0) / 30.0)
                .max(0.0);
        } else if !paused {
            // What is under the host's copy says nothing of a gap in which the vehicle has moved on.
            let longest =
                if now.pose.position.distance(last.pose.position) < 1.0 { 2.0 } else { 0.5 };
            self.hovering_for += elapsed.min(longest);
        }
    }
}

#[cfg(test)]
mod tests;
