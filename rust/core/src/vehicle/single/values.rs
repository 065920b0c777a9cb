//! What travels with a vehicle's pose: the game's values, and after them its attached bodies' poses.

use glam::DVec4;

use super::Vehicle;
use crate::model::{
    Field, LocalTime, Moment, Motion, Pose, Problem, Steering, ValueSample, Values, WorldTime,
};
use crate::vehicle::mode::Mode;
use crate::vehicle::towing::Part;
use crate::vehicle::{PART_WIDTH, Writing};

/// After this many seconds of values with another layout, that is reported. A game may set its
/// lists up a moment apart on each peer.
const LAYOUT_PATIENCE: f64 = 2.0;

impl Vehicle {
    /// The values as they were last read on this peer.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Takes the game's values as they stand.
    pub fn set_values(&mut self, values: &Values) {
        if let (Some(replica), true) =
            (self.mode.replica_mut(), values.layout != self.values.layout)
        {
            replica.forget_easing();
        }
        (*self.values).clone_from(values);
        self.values.extend(self.parts.iter().flat_map(Part::steps));
    }

    /// On a replica: its authority's values at `now`, if any have come that fit its own.
    pub fn sample(&self, now: WorldTime) -> Option<ValueSample> {
        self.mode.replica()?.values(now).filter(|sample| self.fits(sample))
    }

    /// Takes the values of a snapshot that has arrived `now`, and fails once those have long had
    /// another layout than its own.
    pub(crate) fn check_layout(&mut self, values: &Values, now: LocalTime) -> Result<(), Problem> {
        let is_wrong = !values.is_like(&self.values);
        self.mismatched_since = is_wrong.then(|| self.mismatched_since.unwrap_or(now));
        match self.mismatched_since {
            Some(since) if now - since > LAYOUT_PATIENCE => Err(Problem::Layout),
            _ => Ok(()),
        }
    }

    /// What to do with the controls and the synced properties in the tick at `now`.
    pub(crate) fn writing(&mut self, now: &Moment) -> Writing {
        match &self.mode {
            Mode::Own(_) | Mode::Stepped(..) => Writing::Nothing,
            Mode::Commanded(..) => {
                self.obey_driver(now).map_or(Writing::Nothing, Writing::Controls)
            }
            Mode::Replica(_) => Writing::All,
            Mode::Predicted(replica, _) if replica.is_placed() => Writing::Amendments,
            Mode::Predicted(..) => Writing::Properties,
        }
    }

    /// On a replica: what to show of a synced property; see [`Replica::ease`](crate::vehicle::Replica::ease).
    pub fn ease(
        &mut self,
        property: (usize, &Field),
        place: (&ValueSample, usize),
        now: &Moment,
    ) -> Option<DVec4> {
        self.mode.replica_mut()?.ease(property, place, now, &self.config.profile)
    }

    /// On the driver's peer: takes its `own` synced properties as the last tick has left them. Gives
    /// the index of each of the `fields` that the server has otherwise, and what to add to it.
    pub fn amend(
        &mut self,
        own: Values,
        fields: impl Iterator<Item = Field>,
        sample: Option<&ValueSample>,
        last_tick: &Moment,
    ) -> Vec<(usize, [f64; 4])> {
        let Some(replica) = self.mode.replica() else { return Vec::new() };
        let (amender, width) = (self.amender.get_or_insert_default(), own.steps().len());
        amender.note(replica.shown_time(last_tick.world), own);
        let Some(ValueSample { earlier, time, .. }) = sample else { return Vec::new() };
        let first = earlier.steps().len().saturating_sub(self.parts.len() * PART_WIDTH + width);
        amender.compare((*time, &earlier.steps()[first..]), fields, last_tick.step)
    }

    /// Takes on attached bodies, at these poses relative to the vehicle.
    pub fn set_parts(&mut self, poses: impl Iterator<Item = Pose>) {
        self.parts = poses.map(Part::new).collect();
    }

    /// Where an attached body goes, which is `relative` to a vehicle that is being put at `to`.
    pub fn carry_part(&mut self, index: usize, relative: Pose, to: &Motion) -> Option<Motion> {
        Some(self.parts.get_mut(index)?.jump(to, Some(relative)))
    }

    /// Notes where an attached body is, and on a replica steers it after `sample`. Physics moves it
    /// if it `is_dynamic`. `vehicle` is the motion of the vehicle's own body.
    pub fn tow(
        &mut self,
        (index, part, is_dynamic): (usize, &Motion, bool),
        vehicle: &Motion,
        sample: Option<&ValueSample>,
        now: &Moment,
    ) -> Steering {
        let jump = match &self.body.steered {
            Some((Steering::Jump(to), when)) if *when == now.local => Some(to),
            _ => None,
        };
        let from_end = self.parts.len().saturating_sub(index) * PART_WIDTH;
        let sent = sample.filter(|sample| !sample.coasting).map(|sample| {
            let start = sample.earlier.steps().len().saturating_sub(from_end);
            (Part::pose_in(sample, start), sample.time)
        });
        let is_broken = !self.is_local() && !part.is_finite();
        let must_jump =
            is_broken || jump.is_some() || self.is_hidden() || (sent.is_some() && !is_dynamic);
        let Some(towed) = self.parts.get_mut(index) else { return Steering::Leave };
        let mut steering = match sent.zip(self.mode.replica()) {
            _ if must_jump => {
                Steering::Jump(towed.jump(jump.unwrap_or(vehicle), sent.map(|it| it.0)))
            }
            Some((sent, replica)) => {
                towed.steer(part, vehicle, sent, (replica.shown_time(now.world), now.step))
            }
            None => {
                towed.observe(&part.pose, &vehicle.pose);
                Steering::Leave
            }
        };
        if let (Steering::Jump(to), Some(limit)) = (&mut steering, self.speed_limit()) {
            to.velocity.linear = to.velocity.linear.clamp_length_max(limit);
        }
        steering
    }

    fn fits(&self, sample: &ValueSample) -> bool {
        sample.earlier.is_like(&self.values) && sample.latest().is_like(&self.values)
    }
}
