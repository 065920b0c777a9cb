//! Vehicles that ride in others.

use super::Fleet;
use crate::model::{Events, Handle, Moment, Motion, Pose, Twist};
use crate::vehicle::{Boarding, Sighting};

impl Fleet {
    /// Puts a vehicle into the carrier that its node has `named` if this peer simulates it, and
    /// else into the one that its authority has `sent`. `pose_of` says where a carrier is, if that
    /// is in the world.
    pub fn board(
        &mut self,
        handle: Handle,
        named: Option<Handle>,
        sent: Option<Handle>,
        pose_of: impl FnOnce(Handle) -> Option<Pose>,
        last_tick: &Moment,
    ) -> Boarding {
        let vehicle = &self.vehicles[handle];
        let is_local = vehicle.is_local();
        // The host's teleport takes a passenger out.
        let renames_carrier = !is_local || vehicle.is_being_placed();
        let is_refused =
            !renames_carrier && named.is_some_and(|it| self.vehicles[it].config().names_carrier);
        let wanted = if renames_carrier || is_refused { sent } else { named };
        let placed = wanted.and_then(|carrier| Some((carrier, pose_of(carrier)?)));
        let carrier = placed.map(|(carrier, _)| carrier);
        let id = carrier.map(|carrier| self.vehicles[carrier].id());
        let vehicle = self.wake(handle);
        if is_local {
            vehicle.set_carrier(id);
        } else if carrier.is_none() {
            vehicle.miss_carrier();
        }
        let left = vehicle.riding_mut().board(placed, last_tick);
        self.riders.insert(handle);
        Boarding {
            carrier,
            renames_carrier,
            is_refused,
            has_left: if carrier.is_none() { left } else { None },
        }
    }

    /// Has a passenger at `pose` that has just left a carrier go on at the speed that it had there.
    /// Returns what to give its body, if physics moves that.
    pub fn alight(
        &mut self,
        handle: Handle,
        Motion { pose: frame, velocity }: Motion,
        mut pose: Pose,
        is_dynamic: bool,
        step: f64,
    ) -> Option<Motion> {
        let linear = velocity.linear + velocity.angular.cross(pose.position - frame.position);
        let vehicle = &mut self.vehicles[handle];
        if is_dynamic {
            if !vehicle.is_local() {
                // Its carrier has moved on in this tick, and it has not.
                pose.position += linear * step;
            }
            return Some(Motion { pose, velocity: Twist { linear, ..velocity } });
        }
        vehicle.alight(Motion { pose, velocity: Twist { linear, ..Twist::ZERO } });
        None
    }

    /// For a passenger at `pose` whose carrier the game has moved on to `frame` since it has gone along in
    /// this tick: where to put it. One that `is_child` of its carrier is there already.
    pub fn keep_up(
        &mut self,
        handle: Handle,
        pose: Pose,
        frame: Pose,
        is_child: bool,
    ) -> Option<Pose> {
        let riding = self.vehicles[handle].riding_mut();
        riding.frame().filter(|last| *last != frame)?;
        let kept = (!is_child).then(|| riding.travelling_pose(pose));
        riding.move_to(frame, kept);
        Some(kept.map_or(pose, |relative| relative.within(&frame)))
    }

    /// Each vehicle that another rides in, with that other.
    pub fn rides(&self) -> impl Iterator<Item = (Handle, Handle)> {
        self.riders.iter().filter_map(|rider| Some((self.get(*rider).riding().carrier()?, *rider)))
    }

    /// For a passenger at `pose` whose carrier has moved to `frame`: where in the world to put it,
    /// and how it is seen there. One that `is_child` of its carrier has gone along already.
    pub fn go_along(
        &mut self,
        handle: Handle,
        pose: Pose,
        frame: Pose,
        is_child: bool,
        now: &Moment,
        events: &mut Events,
    ) -> (Option<Pose>, Option<Sighting>) {
        let vehicle = &mut self.vehicles[handle];
        let seat = (!is_child).then(|| vehicle.riding().travelling_pose(pose));
        let kept = seat.filter(|_| vehicle.is_local());
        let mover = vehicle.riding().carrier().and_then(|it| self.nearby.mover(it));
        let velocity = mover.map_or(Twist::ZERO, |it| it.motion.velocity);
        vehicle.riding_mut().move_on(Motion { pose: frame, velocity }, kept);
        if vehicle.is_local() {
            return (kept.map(|relative| relative.within(&frame)), None);
        }
        let seat = seat.unwrap_or_else(|| pose.relative_to(&frame));
        let sighting = self.glide_from(handle, seat, None, now, events);
        (sighting.map(|it| it.motion.pose.within(&frame)), sighting)
    }
}
