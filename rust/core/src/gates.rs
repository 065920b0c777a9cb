//! Timing vehicles at gates, on the host, from their authorities' own accounts.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::model::{Crossing, Handle, Past, Pose, Waypoint, WorldTime};

/// A vehicle has crossed once it is this many metres past the gate. So one that stands on the line, or
/// changes hands there, crosses nothing by shaking.
const BAND: f64 = 0.1;
/// The longest that a crossing waits for news of vehicles that may have been earlier, in seconds.
const PATIENCE: f64 = 2.0;
/// A vehicle at rest would have told within this many seconds that it moves.
const RESTING_DOUBT: f64 = 0.5;
/// Since its last news, a vehicle may have gone this many metres a second faster than it did.
const SPEED_MARGIN: f64 = 10.0;
/// Two hosts' times for one crossing differ by less than this many seconds.
const SAME_CROSSING: f64 = 0.02;

/// A rectangle in the XY plane of a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// Of its middle.
    pub pose: Pose,
    /// Its width and its height.
    pub size: DVec2,
}

impl Gate {
    /// `position` in its own axes.
    fn local(&self, position: DVec3) -> DVec3 {
        self.pose.rotation.inverse() * (position - self.pose.position)
    }
}

/// A vehicle that is within the band about a gate's plane.
#[derive(Clone, Copy, Debug)]
struct Approach {
    came_from_behind: bool,
    /// When it last went through the plane, if that was within the gate.
    through: Option<f64>,
}

/// How far one vehicle's path has been looked at.
#[derive(Debug, Default)]
struct Progress {
    time: f64,
    /// Where it was then, unless it was carried.
    position: Option<DVec3>,
    approaches: BTreeMap<u32, Approach>,
}

/// All gates of one peer.
#[derive(Debug, Default)]
pub struct Gates {
    /// By their names' digests, each with the time since which it has been there.
    gates: BTreeMap<u32, (Gate, f64)>,
    progress: BTreeMap<Handle, Progress>,
    /// Those that an earlier one may yet come before, the latest first.
    waiting: Vec<(Handle, Crossing)>,
}

impl Gates {
    /// Whether there is anything to time.
    pub fn is_empty(&self) -> bool {
        self.gates.is_empty()
    }

    /// Adds, moves or removes a gate.
    pub fn set(&mut self, name: u32, gate: Option<Gate>, now: WorldTime) {
        match gate {
            Some(gate) => self.gates.entry(name).or_insert((gate, now.0)).0 = gate,
            None => {
                self.gates.remove(&name);
                self.waiting.retain(|(_, crossing)| crossing.gate != name);
                self.progress.values_mut().for_each(|it| _ = it.approaches.remove(&name));
            }
        }
    }

    /// Forgets a vehicle that is gone.
    pub fn forget(&mut self, gone: Handle) {
        self.progress.remove(&gone);
        self.waiting.retain(|(handle, _)| *handle != gone);
    }

    /// Notes a crossing that another host has announced. Should this peer take over, it goes on from
    /// there.
    pub fn note_announced(&mut self, handle: Handle, crossing: &Crossing) {
        self.progress.insert(
            handle,
            Progress { time: crossing.time + SAME_CROSSING, ..Progress::default() },
        );
    }

    /// Looks at what is new in each vehicle's past, and returns the crossings that are certain by now,
    /// in order of time.
    pub fn judge<'a>(
        &mut self,
        vehicles: impl Iterator<Item = (Handle, &'a Past)>,
        WorldTime(now): WorldTime,
    ) -> Vec<(Handle, Crossing)> {
        let mut known_until = now;
        for (handle, past) in vehicles {
            let progress = self.progress.entry(handle).or_default();
            if progress.time < now - 2.0 * PATIENCE || progress.time > now + PATIENCE {
                *progress = Progress { time: now - 2.0 * PATIENCE, ..Progress::default() };
            }
            if progress.position.is_none() {
                let state = past.at(progress.time).filter(|it| it.carrier.is_none());
                progress.position = state.map(|it| it.motion.pose.position);
            }
            for waypoint in past.after(progress.time) {
                progress
                    .advance(&waypoint, past, &self.gates, |it| self.waiting.push((handle, it)));
            }
            let unsure = progress.approaches.values().filter_map(|it| it.through);
            let unheard = past.newest().and_then(|it| unheard_since(&it, &self.gates, now));
            known_until = unsure
                .chain(unheard)
                .filter(|time| *time > now - PATIENCE)
                .fold(known_until, f64::min);
        }
        self.waiting.sort_by(|one, two| two.1.time.total_cmp(&one.1.time));
        std::iter::from_fn(|| self.waiting.pop_if(|(_, it)| it.time <= known_until)).collect()
    }
}

/// The time of a vehicle's last news, if it may have reached a gate since.
fn unheard_since(newest: &Waypoint, gates: &BTreeMap<u32, (Gate, f64)>, now: f64) -> Option<f64> {
    let since = if newest.is_moving { newest.time } else { newest.time.max(now - RESTING_DOUBT) };
    let motion = newest.state.motion;
    let reach = (motion.velocity.linear.length() + SPEED_MARGIN) * (now - since);
    let is_in_reach = |(gate, _): &(Gate, f64)| {
        let local = gate.local(motion.pose.position);
        local.z.abs() < reach && local.xy().abs().cmplt(gate.size / 2.0 + reach).all()
    };
    (newest.state.carrier.is_none() && gates.values().any(is_in_reach)).then_some(since)
}

impl Progress {
    fn advance(
        &mut self,
        to: &Waypoint,
        past: &Past,
        gates: &BTreeMap<u32, (Gate, f64)>,
        mut report: impl FnMut(Crossing),
    ) {
        let end = to.state.carrier.is_none().then_some(to.state.motion.pose.position);
        let start_time = std::mem::replace(&mut self.time, to.time);
        let (Some(start), Some(end), false) =
            (std::mem::replace(&mut self.position, end), end, to.has_jumped)
        else {
            return self.approaches.clear();
        };
        for (name, (gate, since)) in gates {
            let [before, after] = [start, end].map(|it| gate.local(it).z);
            let fresh = Approach { came_from_behind: before < 0.0, through: None };
            let mut approach = self.approaches.remove(name).unwrap_or(fresh);
            if (before < 0.0) != (after < 0.0) {
                let (time, place) = meeting(gate, past, [start_time, to.time], before < 0.0);
                approach.through =
                    (time >= *since && place.abs().cmple(gate.size / 2.0).all()).then_some(time);
            }
            if after.abs() < BAND {
                self.approaches.insert(*name, approach);
            } else if let Some(time) =
                approach.through.filter(|_| approach.came_from_behind == (after > 0.0))
            {
                report(Crossing { gate: *name, time, is_forwards: after > 0.0 });
            }
        }
    }
}

/// When and where a path goes through a gate's plane between two times.
fn meeting(
    gate: &Gate,
    past: &Past,
    [mut early, mut late]: [f64; 2],
    is_forwards: bool,
) -> (f64, DVec2) {
    let mut place = DVec3::INFINITY;
    for _ in 0..20 {
        let middle = (early + late) / 2.0;
        place = past.at(middle).map_or(place, |it| gate.local(it.motion.pose.position));
        *if (place.z < 0.0) == is_forwards { &mut early } else { &mut late } = middle;
    }
    (late, place.xy())
}
