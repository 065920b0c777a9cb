//! A tick: bodies go in, and what to do with them comes out.

use glam::DQuat;

use super::Session;
use crate::model::{
    Contact, Controls, Ground, Handle, LocalTime, Moment, Motion, Pose, Reading, Steering, Sweep,
};
use crate::record::{Driving, Following, Frame};
use crate::vehicle::{Boarding, Commands, Request, Sighting, Vehicle};

impl Session {
    /// Takes a simulated body's state at the start of the tick at `now`, and says how to steer it.
    pub fn step(&mut self, handle: Handle, reading: &Reading, now: LocalTime) -> Steering {
        let now = self.at(now);
        let (steering, sighting) = self.fleet.step(handle, reading, &now, &mut self.events);
        self.watch(handle, sighting.as_ref(), &now);
        steering
    }

    /// The work of a tick that concerns all vehicles at once.
    pub fn tick(&mut self, now: LocalTime, step: f64) {
        self.net.clock_mut().tick(now, step);
        self.observer.tick(step);
        self.list_new_vehicles(step);
        self.pass_on_trailers(now);
        self.bind_sight();
        self.roster.advance(|peer| self.net.attendance(peer, now), self.net.clock().at(now));
        self.settle();
        self.net.announce_ticks();
        self.keep_world_time();
        self.fleet.tick(&self.at(now), !self.is_offline());
        self.keep_rulings(&self.at(now));
        self.set_recorder_clock();
    }

    /// After that: says which vehicles the game lets collide, as far as the core has to know.
    pub fn sift_neighbours(&mut self, can_collide: impl FnMut(Handle, Handle) -> bool) {
        self.fleet.sift_neighbours(can_collide);
    }

    /// This peer has `lost` these seconds in a stall: they have passed, and no tick will make up for them.
    pub fn note_stall(&mut self, lost: f64) {
        if lost > 0.0 {
            self.net.catch_up(lost);
            self.set_recorder_clock();
        }
    }

    /// The first vehicle from the handle with index `from` on that needs anything in this tick.
    pub fn next_visit(&self, from: usize, now: LocalTime) -> Option<Handle> {
        self.fleet.next_visit(from, now)
    }

    /// What to do with a vehicle's nodes in this tick, once its body has been stepped.
    pub fn commands(&mut self, handle: Handle, now: LocalTime) -> Commands {
        let (now, presence) = (self.at(now), self.presence(handle));
        let vehicle = self.fleet.visit(handle);
        Commands {
            presence,
            writing: vehicle.writing(&now),
            sample: vehicle.sample(now.world),
            rides: vehicle.rides(),
        }
    }

    /// Whether the host's checks need to be told what is under a vehicle.
    pub fn needs_support_check(&self, handle: Handle) -> bool {
        self.is_host() && self.fleet.get(handle).may_lack_support()
    }

    /// Tells them; see [`Fleet::note_support`](crate::vehicle::Fleet::note_support).
    pub fn note_support(&mut self, handle: Handle, has_ground: bool, others: &[Handle]) {
        self.fleet.note_support(handle, has_ground, others);
    }

    /// A vehicle, for what needs nothing else of the session: its values, its attached bodies, its
    /// controls and its step function.
    pub fn vehicle_mut(&mut self, handle: Handle) -> &mut Vehicle {
        self.fleet.get_mut(handle)
    }

    /// Takes the controls that the game has set for a vehicle in the tick at `now`.
    pub fn take_controls(&mut self, handle: Handle, controls: Controls, now: LocalTime) {
        self.fleet.take_controls(handle, controls, &self.at(now));
    }

    /// What a vehicle's step function must do next. `controls` are as they stand.
    pub fn poll_request(&mut self, handle: Handle, controls: &Controls) -> Request {
        self.fleet.poll_request(handle, controls, &self.last_tick())
    }

    /// For a body that slides, before anything else in a tick; see [`Fleet::feel`](crate::vehicle::Fleet::feel).
    pub fn feel(
        &mut self,
        handle: Handle,
        pose: Pose,
        ground: Ground,
        sweep: Sweep,
    ) -> Option<Pose> {
        self.fleet.feel(handle, pose, ground, sweep, self.last_tick().local, &mut self.events)
    }

    /// Notes that another vehicle has run into one, which feels nothing of that if it slides.
    pub fn note_struck(&mut self, handle: Handle, contact: Contact) {
        self.fleet.note_crash(handle, contact, self.last_tick().local, &mut self.events);
    }

    /// For a body at `pose` that physics does not move: where to put it in this tick. With a `sweep`, a
    /// replica slides along what is in its way.
    pub fn glide(
        &mut self,
        handle: Handle,
        pose: Pose,
        sweep: Option<Sweep>,
        now: LocalTime,
    ) -> Option<Sighting> {
        let now = self.at(now);
        let sighting = self.fleet.glide(handle, pose, sweep, &now, &mut self.events);
        self.watch(handle, sighting.as_ref(), &now);
        sighting
    }

    /// Takes the pose of a body that physics does not move, once the game has had its turn, or while
    /// it `is_paused`.
    pub fn observe(&mut self, handle: Handle, pose: Pose, is_paused: bool, now: LocalTime) {
        let sighting = self.fleet.observe(handle, pose, is_paused, now, &mut self.events);
        self.watch(handle, sighting.as_ref(), &self.at(now));
    }

    /// After the game's scripts have run in a tick: takes a visual's `rotation`, and returns the one to show.
    pub fn settle_visual(&mut self, handle: Handle, rotation: DQuat) -> DQuat {
        self.fleet.settle_visual(handle, rotation, &self.last_tick())
    }

    /// Notes that a body is out of the world for now.
    pub fn withdraw(&mut self, handle: Handle) {
        self.fleet.withdraw(handle);
    }

    /// Notes that it is back, and so as new.
    pub fn come_back(&mut self, handle: Handle) {
        self.observer.note_jump(handle);
        self.fleet.come_back(handle, &self.last_tick(), &mut self.events);
    }

    /// Puts a passenger into its carrier or out; see [`Fleet::board`].
    pub fn board(
        &mut self,
        handle: Handle,
        named: Option<Handle>,
        pose_of: impl FnOnce(Handle) -> Option<Pose>,
    ) -> Boarding {
        let sent =
            self.fleet.get(handle).sent_carrier().and_then(|id| self.register().handle_of(id));
        self.fleet.board(handle, named, sent, pose_of, &self.last_tick())
    }

    /// For a passenger at `pose` that has just got out; see [`Fleet::alight`](crate::vehicle::Fleet::alight).
    pub fn alight(
        &mut self,
        handle: Handle,
        carrier: Motion,
        pose: Pose,
        is_dynamic: bool,
    ) -> Option<Motion> {
        self.fleet.alight(handle, carrier, pose, is_dynamic, self.last_tick().step)
    }

    /// For a passenger at `pose` whose carrier has moved to `frame`: where to put it, and on a replica
    /// how it moves in the carrier. One that `is_child` of its carrier has gone along already.
    pub fn go_along(
        &mut self,
        handle: Handle,
        pose: Pose,
        frame: Pose,
        is_child: bool,
    ) -> Option<(Pose, Option<Sighting>)> {
        let now = self.last_tick();
        let (to, sighting) =
            self.fleet.go_along(handle, pose, frame, is_child, &now, &mut self.events);
        self.watch(handle, sighting.as_ref(), &now);
        Some((to?, sighting))
    }

    /// After the game has had its turn; see [`Fleet::keep_up`](crate::vehicle::Fleet::keep_up).
    pub fn keep_up(
        &mut self,
        handle: Handle,
        pose: Pose,
        frame: Pose,
        is_child: bool,
    ) -> Option<Pose> {
        self.fleet.keep_up(handle, pose, frame, is_child)
    }

    /// On the host: has whoever simulates a vehicle also simulate those that are attached to it.
    fn pass_on_trailers(&mut self, now: LocalTime) {
        let (register, fleet) = (self.roster.register(), &self.fleet);
        let astray = fleet.hitches().find_map(|(tug, trailer)| {
            let (authority, vehicle) = (register.seat_of(tug).authority, fleet.get(trailer));
            let is_free = !vehicle.config().terms.is_served && fleet.get(tug).id().is_some();
            let is_astray = is_free && register.seat_of(trailer).authority != authority;
            is_astray.then_some((vehicle.id()?, authority))
        });
        if let Some((id, authority)) = astray {
            _ = self.as_host(now, |host| host.assign_authority(id, authority));
        }
    }

    /// Keeps world time on the host's ticks, and as far ahead as its driving needs.
    pub(super) fn keep_world_time(&mut self) {
        let (timing, step) = (self.net.clock().timing(), self.last_tick().step);
        let (lead, is_unseen) = self.fleet.wanted_lead(&timing, step);
        self.net.clock_mut().keep_world_time(lead, is_unseen);
    }

    /// Call it whenever the clock may have changed.
    pub(super) fn set_recorder_clock(&mut self) {
        let is_shared = (self.is_host() && !self.is_offline()) || self.net.clock().is_set();
        let tick = self.last_tick();
        self.observer.set_clock(is_shared.then_some(tick.world.0 - tick.local.0));
    }

    /// Shows a body as it goes into a tick to its own past, and to the observer.
    fn watch(&mut self, handle: Handle, sighting: Option<&Sighting>, now: &Moment) {
        let answerable = (!self.is_host()).then_some(self.answerable);
        self.fleet.get_mut(handle).note_own_past(now, answerable);
        self.look_into_impacts(handle, now.world);
        let (Some(&Sighting { mut motion, has_jumped, physics }), true) =
            (sighting, self.observer.is_watching())
        else {
            return;
        };
        let vehicle = self.fleet.get(handle);
        if let Some(carrier) = vehicle.carrier() {
            let Some(frame) = self.places().shown(carrier) else { return };
            motion = Motion { pose: motion.pose.within(&frame.pose), ..frame };
        }
        let following = vehicle.replica_stats(now.world).map(|stats| Following {
            placed: (has_jumped && !stats.forced) || vehicle.carrier().is_some(),
            physics,
            ..Following::new(
                &stats,
                vehicle.with_hint(self.fleet.nearby().outlook(handle)).likelihood,
            )
        });
        let is_driver = self.register().seat_of(handle).driver == self.register().own_id();
        let driving = is_driver
            .then(|| Driving::new(vehicle.config(), &vehicle.hull(), vehicle.carrier().is_some()));
        self.observer.note_driving(handle, driving, now.local);
        if following.is_none()
            && !self.can_publish()
            && self.observer.wants_values(handle, now.local)
        {
            self.unrecorded.push(handle);
        }
        if has_jumped {
            self.observer.note_jump(handle);
        }
        if motion.is_sane() {
            let is_eventful = has_jumped || physics.is_some_and(|physics| physics.felt.is_crash());
            self.observer.note_frame(
                handle,
                &Frame { motion, following, ..Frame::default() },
                is_eventful,
                now,
            );
        }
    }
}
