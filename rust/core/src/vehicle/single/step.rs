//! One tick of a body that physics moves.

use super::Vehicle;
use super::body::{BodyState, Setting};
use crate::model::{Ground, Moment, Motion, Outlook, Pose, Reading, Steering, Touch, Twist};
use crate::vehicle::contact::{Governor, Neighbours, Parting};
use crate::vehicle::place::{Need, ParkingHold};
use crate::vehicle::publishing::DeckMotion;
use crate::vehicle::{Pilot, Tick};

/// What has come of a simulated body's step.
#[derive(Debug)]
pub(in crate::vehicle) struct Stepped {
    pub steering: Steering,
    pub touch: Touch,
    /// The seconds for which it needs no further step, if it sleeps.
    pub doze: Option<f64>,
}

/// What a tick's steering goes by.
#[derive(Clone, Copy)]
struct Situation<'a> {
    reading: &'a Reading<'a>,
    touch: &'a Touch,
    outlook: Outlook,
    setting: Setting<'a>,
    now: &'a Moment,
}

impl Vehicle {
    /// Takes a simulated body at the start of a tick, and says how to steer it.
    pub(in crate::vehicle) fn step(
        &mut self,
        reading: &Reading,
        setting: Setting,
        now: &Moment,
    ) -> Stepped {
        self.take_reading(reading, setting.may_deck_appear);
        let outlook = self.with_hint(setting.nearby.outlook(setting.handle));
        let touch = self.body.sense.feel(reading, &self.config.profile, now.local.0);
        let situation = Situation { reading, touch: &touch, outlook, setting, now };

        let shortfall = self.blows.take_shortfall(reading.motion.velocity.linear);
        let steering = if let Some(place) = self.take_placement(now.world) {
            Steering::Jump(place)
        } else if self.mode.publisher().is_some() {
            if let Some(linear) = shortfall {
                let gain = Twist { linear, ..Twist::ZERO };
                self.body.takeover.get_or_insert(reading.motion.velocity + gain);
            }
            self.steer_own(situation)
        } else {
            self.steer_replica(situation)
        };
        let steering = self.safeguard(steering, situation);
        self.watch_deck(&steering.outcome(reading.motion).pose, situation);

        if let Some(function) = &mut self.function {
            function.feel(reading.contacts, self.body.sense.up());
        }
        self.body.steered = Some((steering, now.local));
        self.body.shift = match steering {
            Steering::Shift(to) => Some((reading.motion.pose, to.pose)),
            _ => None,
        };
        if matches!(steering, Steering::Jump(_)) {
            self.note_jump(now);
        }
        let doze = if reading.is_asleep { self.doze_time(steering, outlook) } else { None };
        self.body.is_dozing = doze.is_some();
        Stepped { steering, touch, doze }
    }

    fn take_reading(&mut self, reading: &Reading, may_deck_appear: bool) {
        (self.body.centre_of_mass, self.body.gravity) =
            (reading.centre_of_mass, Some(reading.gravity));
        self.body.mass = Some(reading.mass);
        if let Some(replica) = self.mode.replica_mut() {
            replica.set_centre(reading.centre_of_mass);
        }
        if !std::mem::replace(&mut self.body.has_arrived, true) {
            self.body.void.get_or_insert_default();
            if may_deck_appear {
                self.body.parking.get_or_insert_with(|| Box::new(ParkingHold::awaiting_deck()));
            }
        }
        if self.config.profile.can_fly || self.tug.is_some() || !self.is_local() {
            self.body.void = None;
        }
        self.body.home.get_or_insert(reading.motion.pose);
    }

    /// Those that it keeps clear of. Props and a profile without hand-over leave all contact to the engine.
    fn neighbours(&self, Situation { reading, setting, now, .. }: Situation) -> Neighbours {
        let profile = &self.config.profile;
        if !profile.hand_over_enabled || self.is_loose() {
            return Neighbours::new();
        }
        setting.nearby.neighbours(setting.handle, reading.mass * profile.prop_mass_share, now.local)
    }

    /// Steers a body that this peer simulates, and has it published.
    fn steer_own(&mut self, situation: Situation) -> Steering {
        let Situation { reading, touch, setting, now, .. } = situation;
        let up = self.body.sense.up();
        let mut steering = self.body.keep_own(reading, setting, now.step);
        if touch.pressing {
            let body = steering.outcome(reading.motion);
            let parting = Parting { hull: &self.hull(), body, up, reading };
            let aside = parting.make_room(&self.neighbours(situation), now.step);
            steering = aside.map_or(steering, Steering::Shift);
        }
        let pretence = self.body.void.as_ref().and_then(|it| it.pretence());
        let motion = pretence.unwrap_or(steering.outcome(reading.motion));
        let profile = &self.config.profile;
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.set_impulses(self.blows.count());
            publisher.observe(motion, up, touch, now.local, now.step, profile);
        }
        steering
    }

    /// Notes how a body at `pose` moves on its deck. A replica does so too, since this peer may take it over.
    fn watch_deck(&mut self, pose: &Pose, Situation { reading, setting, now, .. }: Situation) {
        let (last, up, profile) =
            (self.body.on_deck.take(), self.body.sense.up(), &self.config.profile);
        // In a heap, another peer may have any other prop in that place.
        let is_prop = |(owner, _)| setting.nearby.mover(owner).is_some_and(|it| it.is_prop);
        if let Ground::Deck(deck) = &reading.ground
            && !(self.is_loose() && deck.owner.is_some_and(is_prop))
        {
            self.body.on_deck = Some(DeckMotion::observe(last, pose, up, deck, now.local, profile));
        }
    }

    fn steer_replica(&mut self, situation: Situation) -> Steering {
        let Situation { reading, touch, outlook, setting, now } = situation;
        let (pilot, is_loose) = (self.mode.pilot(), self.is_loose());
        // A passenger's snapshots are relative to its carrier, and it is about to be frozen.
        let is_ready = !now.is_settling
            && self.sent_carrier().is_none()
            && setting.is_tug_placed != Some(false)
            && (pilot == Pilot::Remote || now.has_lead);
        if !is_ready {
            return Steering::Leave;
        }
        let (hull, neighbours) = (&self.hull(), &self.neighbours(situation));
        let Some(replica) = self.mode.replica_mut() else { return Steering::Leave };
        let (lead, step, profile) = (now.lead(), now.step, &self.config.profile);
        let tick = Tick { now: now.world, lead, step, profile, outlook, hull, neighbours };
        if self.body.is_dozing {
            replica.sleep_through(now.world - step);
        }
        replica.set_pilot(pilot);
        replica.set_loose(is_loose);
        if setting.is_tug_placed.is_some() {
            replica.be_towed(&tick);
            return Steering::Leave;
        }
        let may_jump_to = |pose: &Pose| setting.nearby.is_free(setting.handle, hull, pose);
        replica.steer(reading, touch, &tick, may_jump_to)
    }

    /// `steering`, changed so that a replica is finite, keeps to its speed limit, and waits while it is hidden.
    fn safeguard(&mut self, mut steering: Steering, situation: Situation) -> Steering {
        let Situation { reading, touch, setting: Setting { handle, nearby, .. }, now, .. } =
            situation;
        let body = reading.motion;
        if steering == Steering::Leave && !self.is_local() && !body.is_finite() {
            // With no snapshot to go by, it goes on from where it was last seen.
            steering = nearby.mover(handle).map_or(steering, |last| Steering::Jump(last.motion));
        }
        if let Some(limit) = self.speed_limit() {
            let limit = self.body.push.raise(limit, body.velocity.linear.length(), touch.pressing);
            let governor = Governor { limit, hull: &self.hull(), step: now.step };
            steering = self.restrain(governor, steering, &body, handle, nearby).unwrap_or(steering);
            self.body.push.leave_at(steering.outcome(body).velocity.linear.length());
        }
        if !self.is_hidden() {
            return steering;
        }
        // With nothing to collide with, it would fall for as long as it waits.
        let velocity = Twist { linear: -reading.gravity * now.step, ..Twist::ZERO };
        // Its driver's script already works the controls, and goes by its place and its speed.
        let driven = self.mode.replica().filter(|_| self.mode.pilot() != Pilot::Remote);
        let told = driven.and_then(|it| it.path().newest()).filter(|it| it.carrier.is_none());
        Steering::Shift(told.map_or(Motion { velocity, ..body }, |it| it.motion))
    }
}

impl BodyState {
    /// What a body that this peer simulates needs, which is nothing unless the network has a hand in
    /// its motion. A deck that is corrected would slide away under it.
    fn keep_own(
        &mut self,
        reading: &Reading,
        Setting { deck_shift, may_deck_appear, .. }: Setting,
        step: f64,
    ) -> Steering {
        let body = reading.motion;
        match self.parking.as_mut().map(|parking| parking.check(reading, may_deck_appear, step)) {
            Some(Need::Holding(place)) => return Steering::Shift(place),
            Some(Need::Release) => self.parking = None,
            Some(Need::Nothing) | None => {}
        }
        match self
            .void
            .as_mut()
            .filter(|_| self.takeover.is_none())
            .map(|it| it.check(reading, step))
        {
            Some(Need::Holding(place)) => return Steering::Shift(place),
            Some(Need::Release) => self.takeover = self.void.take().and_then(|it| it.velocity()),
            Some(Need::Nothing) | None => {}
        }
        match (self.takeover.take(), deck_shift) {
            (Some(velocity), _) => Steering::Shift(Motion { velocity, ..body }),
            (None, Some((from, to))) if !reading.is_asleep => {
                Steering::Shift(Motion { pose: body.pose.relative_to(&from).within(&to), ..body })
            }
            (None, _) => Steering::Leave,
        }
    }
}
