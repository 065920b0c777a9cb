//! Following a recording's snapshots again, with another profile.
//!
//! There is no physics engine here. In each tick the body gets what the engine gave it in the
//! recording, and of a contact's push only as much as it still needs to stay out of the obstacle.

use glam::DVec3;

use crate::model::{
    Felt, Motion, Outlook, Physics, Profile, Reading, SharedTime, Snapshot, Steering, Values,
    WorldTime,
};
use crate::record::{FileProblem, Following, Frame, Incident, Recording, Track};
use crate::vehicle::{Replica, Tick};

/// A body this many metres further from an obstacle than in the recording does not touch it.
const CLEAR: f64 = 0.5;
/// Recorded times that are within this many seconds of each other are the same.
const SAME_TIME: f64 = 0.004;
/// The share of its difference from the recording on those that the ground takes out in a tick.
const GROUND_PULL: f64 = 0.2;

impl Recording {
    /// The same snapshots, arriving at the same times, followed with `profile`.
    pub fn rerun(&self, profile: &Profile) -> Result<Self, FileProblem> {
        self.rewrite(|track| rerun(&track, profile))
    }
}

fn rerun(track: &Track, profile: &Profile) -> Track {
    let mut result = track.clone();
    result.frames.clear();
    let mut replica = Replica::taking_over_from(None);
    let mut snapshots = track.snapshots.iter().peekable();
    let mut newest = None;
    for (index, recorded) in track.frames.iter().enumerate() {
        while let Some(next) = snapshots.next_if(|next| next.after_frames <= index) {
            replica.receive(
                &next.snapshot,
                &values_of(track, &next.snapshot),
                SharedTime(next.arrival),
            );
            newest = Some(next);
        }
        let Some(was) = recorded.following.filter(|was| !was.placed && recorded.step > 0.0) else {
            replica = Replica::taking_over_from(None);
            if let Some(cause) = newest.take().filter(|cause| cause.after_frames == index) {
                replica.receive(
                    &cause.snapshot,
                    &values_of(track, &cause.snapshot),
                    SharedTime(cause.arrival),
                );
            }
            result.frames.push(*recorded);
            continue;
        };
        let up = newest.map_or(DVec3::Y, |it| it.snapshot.up);
        let before = result.frames.last().map(|last| (last, &track.frames[index - 1]));
        let (body, felt) = before
            .and_then(|(last, last_recorded)| carry_on(last, last_recorded, recorded, up))
            .unwrap_or((recorded.motion, was.physics.unwrap_or_default().felt));
        let tick = Tick {
            now: WorldTime(recorded.time),
            lead: 0.0,
            step: recorded.step,
            profile,
            hull: &track.hull,
            neighbours: &[],
            outlook: Outlook { likelihood: was.likelihood, ..Outlook::default() },
        };
        let (motion, physics) = match was.physics {
            None => (replica.glide(body.pose, &tick).map_or(body, |(motion, _)| motion), None),
            Some(Physics { gravity, .. }) => {
                let reading = Reading { motion: body, gravity: up * gravity, ..Reading::default() };
                let steering = replica.steer(&reading, &felt.touch(), &tick, |_| true);
                let steered = steering.outcome(body);
                let velocity =
                    if let Steering::Jump(to) = steering { to.velocity } else { body.velocity };
                let (motion, steered) =
                    (Motion { velocity, ..steered }, steered.velocity - velocity);
                (motion, Some(Physics { steered, gravity, felt }))
            }
        };
        let stats = replica.stats(tick.now);
        let following = Following { physics, ..Following::new(&stats, was.likelihood) };
        let motion = if motion.is_sane() { motion } else { recorded.motion };
        result.frames.push(Frame { motion, following: Some(following), ..*recorded });
        result.incidents.extend(stats.forced.then_some((recorded.time, Incident::Teleport)));
    }
    drop_forced_jumps(&mut result, track);
    result
}

/// The values that came with a `snapshot`, which tell what its controls asked for.
fn values_of(track: &Track, snapshot: &Snapshot) -> Values {
    let first = track.values.partition_point(|(time, _)| *time < snapshot.time - SAME_TIME);
    let found = track.values.get(first).filter(|(time, _)| *time < snapshot.time + SAME_TIME);
    found.into_iter().flat_map(|(_, steps)| steps.iter().copied()).collect()
}

/// The recording's own forced jumps belong to its profile.
fn drop_forced_jumps(result: &mut Track, track: &Track) {
    let added = result.incidents.split_off(track.incidents.len());
    result.incidents.retain(|(time, incident)| {
        let frame = track.frames.get(track.frames.partition_point(|it| it.time < time - 1e-4));
        let following = frame.and_then(|frame| frame.following);
        *incident != Incident::Teleport || following.is_none_or(|following| following.placed)
    });
    result.incidents.extend(added);
    result.incidents.sort_by(|one, two| one.0.total_cmp(&two.0));
}

/// The body one step after `last`, and what it has felt, when the recording went from `from` to
/// `to`. None across a gap in the recording.
fn carry_on(last: &Frame, from: &Frame, to: &Frame, up: DVec3) -> Option<(Motion, Felt)> {
    let (own, old, next) =
        (last.following?.physics?, from.following?.physics?, to.following?.physics?);
    let step = Some(from.step).filter(|step| to.time - from.time < step * 1.5)?;
    let mut apart = last.motion.pose.offset_from(&from.motion.pose);
    let steered = last.motion.velocity + own.steered;
    let mut push = to.motion.velocity - (from.motion.velocity + old.steered);
    let is_supported = old.gravity < 0.0 && push.linear.dot(up) > 0.75 * old.gravity * step;
    let mut felt = next.felt;
    if let Some(normal) = felt.normal {
        let (given, needed) =
            (push.linear.dot(normal), (to.motion.velocity - steered).linear.dot(normal));
        let mut share = if given > 0.05 { (needed / given).clamp(0.0, 1.0) } else { 1.0 };
        if apart.linear.dot(normal) > CLEAR {
            (share, felt) = (0.0, Felt::default());
        }
        push = push * share + push.upright(up) * (1.0 - share);
    }
    let mut velocity = steered + push;
    if is_supported {
        velocity += (to.motion.velocity - velocity).upright(up);
        apart -= apart.upright(up) * GROUND_PULL;
    }
    let mut pose = from.motion.pose.moved(apart).moved(velocity * step);
    if is_supported {
        let recorded = to.motion.pose.moved(apart).offset_from(&pose);
        pose = pose.moved(recorded.upright(up));
    }
    Some((Motion { pose, velocity }, felt)).filter(|(motion, _)| motion.is_sane())
}
