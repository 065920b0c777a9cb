//! One tick of a body that physics does not move.

use glam::DVec3;

use super::Vehicle;
use super::body::Setting;
use crate::model::{
    Contact, Ground, Hit, LocalTime, Moment, Motion, Pose, Steering, Sweep, Twist, along,
};
use crate::vehicle::contact::{Governor, Jerk, Slide, Slider};
use crate::vehicle::place::Need;
use crate::vehicle::publishing::{DeckMotion, Upright};
use crate::vehicle::{Pilot, Sighting, Tick};

impl Vehicle {
    /// For a body that slides, before anything else in a tick: takes the `pose` that the last has left it at,
    /// and what is under it. Returns what has turned it aside.
    pub(in crate::vehicle) fn feel(
        &mut self,
        pose: Pose,
        ground: Ground,
        sweep: Sweep,
        now: LocalTime,
    ) -> Option<Jerk> {
        let is_absent = self.is_hidden() || self.is_carried();
        if self.body.slider.is_none() {
            self.body.void = Some(Box::default());
        }
        let slider = self.body.slider.get_or_insert_default();
        if is_absent {
            **slider = Slider::default();
            return None;
        }
        slider.feel(pose, ground, sweep, &self.config.profile, now)
    }

    /// The crash that this `jerk` is, if any. It may come from an `other` vehicle.
    pub(in crate::vehicle) fn crash_of(&self, jerk: Jerk, other: Option<&Self>) -> Option<Contact> {
        jerk.crash(other.and_then(|it| it.body.slider.as_deref()), &self.config.profile)
    }

    /// Whether this peer has taken over a body that slides since the last call.
    pub(in crate::vehicle) fn poll_takeover(&mut self) -> bool {
        let is_replica = !self.is_local();
        self.body.slider.as_mut().is_some_and(|it| it.note_role(is_replica))
    }

    /// Whether it has come to its place so lately that it may have to be [held up](Self::hold_up).
    pub fn may_lack_ground(&self) -> bool {
        self.body.void.is_some()
    }

    /// After it has felt: takes the way down if it is falling with nothing below its
    /// [place](Self::place_in_question), and returns where it must wait.
    pub fn hold_up(&mut self, pose: Pose, fall: Option<DVec3>, step: f64) -> Option<Pose> {
        let fall = fall.filter(|_| !self.config.profile.can_fly && !self.is_carried());
        match self.body.void.as_mut()?.check_sliding(pose, fall, step) {
            Need::Holding(place) => return Some(place.pose),
            Need::Release => self.body.void = None,
            Need::Nothing => {}
        }
        None
    }

    /// Notes a crash of a body that slides. Returns whether it is a new one.
    pub(in crate::vehicle) fn note_crash(&mut self, contact: &Contact, now: LocalTime) -> bool {
        let is_new = self.body.slider.as_mut().is_some_and(|it| it.note_crash(contact))
            && self.body.sense.is_new(contact.other, now.0);
        if let Some(publisher) = self.mode.publisher_mut().filter(|_| is_new) {
            publisher.knock();
        }
        is_new
    }

    /// The velocity at which a deck takes a body that slides along.
    pub fn deck_velocity(&self, step: f64) -> DVec3 {
        self.body.slider.as_ref().map_or(DVec3::ZERO, |it| it.carried().linear / step)
    }

    /// For a body that is at `pose` relative to any carrier: where to put it in this tick. With a `sweep`,
    /// a replica slides along what is in its way.
    pub(in crate::vehicle) fn glide(
        &mut self,
        pose: Pose,
        sweep: Option<Sweep>,
        setting @ Setting { handle, nearby, is_tug_placed, .. }: Setting,
        now: &Moment,
    ) -> Option<Sighting> {
        (self.body.is_dozing, self.body.shift, self.body.mass) = (false, None, None);
        self.body.home.get_or_insert(pose);
        let (outlook, hull, placement) =
            (self.with_hint(nearby.outlook(handle)), &self.hull(), self.take_placement(now.world));
        let ground = self.body.slider.as_ref().map_or(Ground::Unknown, |it| it.ground());
        let ground_velocity = self.deck_velocity(now.step);
        let (mut motion, has_jumped) = match self.mode.replica_mut() {
            None => (placement?, true),
            Some(_) if now.is_settling || is_tug_placed == Some(false) => return None,
            Some(replica) => {
                let (lead, step, profile) = (now.lead(), now.step, &self.config.profile);
                let tick =
                    Tick { now: now.world, lead, step, profile, outlook, hull, neighbours: &[] };
                replica.set_pilot(Pilot::Remote);
                if is_tug_placed.is_some() {
                    replica.be_towed(&tick);
                    return None;
                }
                replica.glide_over(pose, ground, ground_velocity, &tick)?
            }
        };
        if has_jumped {
            self.note_jump(now);
            return Some(Sighting { motion, has_jumped, physics: None });
        }
        let (body, wanted) = (Motion { pose, ..motion }, Steering::Shift(motion));
        let governor = self.speed_limit().map(|limit| Governor { limit, hull, step: now.step });
        if let Some(held) = governor.and_then(|it| self.restrain(it, wanted, &body, handle, nearby))
        {
            motion = held.outcome(body);
            if let Some(replica) = self.mode.replica_mut() {
                replica.go_on_from(motion);
            }
        }
        if let Some(sweep) = sweep {
            motion = self.slide(pose, motion, sweep, setting, now).unwrap_or(motion);
        }
        Some(Sighting { motion, has_jumped, physics: None })
    }

    /// What is left of a replica's `wanted` motion, if anything is in its way from `pose`.
    fn slide(
        &mut self,
        pose: Pose,
        wanted: Motion,
        sweep: Sweep,
        setting: Setting,
        now: &Moment,
    ) -> Option<Motion> {
        let (slider, replica) = self.body.slider.as_ref().zip(self.mode.replica_mut())?;
        let known = replica.known_position(now.world)?;
        let carried = slider.carried().linear;
        let from = Pose { position: pose.position + carried, ..wanted.pose };
        let mover_of = |hit: &Hit| setting.nearby.mover(hit.vehicle?).copied();
        let Slide { position, normals } =
            Slide::new(from, wanted.pose.position, known, mover_of, sweep);
        if normals.is_empty() || !position.is_finite() {
            return None;
        }
        replica.deflect(position - wanted.pose.position, now.step);
        let by_deck = carried / now.step;
        let linear = by_deck + along(wanted.velocity.linear - by_deck, normals.into_iter());
        let velocity = Twist { linear, ..wanted.velocity };
        Some(Motion { pose: Pose { position, ..wanted.pose }, velocity })
    }

    /// Takes the pose in the world of a local body. The game moves it by its transform, unless it
    /// `is_paused`, or is a rigid body that the game has frozen.
    pub(in crate::vehicle) fn observe(
        &mut self,
        pose: Pose,
        is_paused: bool,
        now: LocalTime,
    ) -> Option<Sighting> {
        let (pose, config) = (self.riding.travelling_pose(pose), &self.config);
        let is_riding = self.riding.frame().is_some();
        let is_frozen = config.is_rigid && !config.by_transform && !is_riding;
        let (Some(publisher), None) = (self.mode.publisher_mut(), self.body.placement) else {
            return None;
        };
        let last_on_deck = self.body.on_deck.take();
        self.body.mass = None;
        if is_paused {
            publisher.hold(pose, now);
        } else if is_frozen {
            publisher.observe_frozen(pose, now, &config.profile);
        } else {
            publisher.observe_pose(pose, now, &config.profile);
        }
        let motion = publisher.motion()?;
        let deck = self.body.slider.as_ref().and_then(|it| it.deck());
        self.body.on_deck = deck.filter(|_| !is_paused && !is_riding).map(|deck| {
            let up = Upright::of(&motion);
            DeckMotion::observe(last_on_deck, &pose, up, deck, now, &config.profile)
        });
        Some(Sighting { motion, has_jumped: false, physics: None })
    }
}
