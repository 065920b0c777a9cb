//! A replica that has joined a network: its work in each tick and frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::collisions::Contact;
use vehicle_replica_core::following::Steering;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::motion::{Motion, Twist};
use vehicle_replica_core::session::{Event, Handle, TeleportError, VehicleStats};
use vehicle_replica_core::{HOST, PeerId};

use super::VehicleReplica;
use crate::body::Body;
use crate::controls::Controls;
use crate::convert::{self, to_core, to_godot};
use crate::hub::Hub;
use crate::profile::Tuning;

/// Ticks between looks at what rarely changes: shapes, controls and the `MultiplayerAPI`.
const REFRESH_TICKS: u64 = 64;
/// Ticks that an awake body may go without a call to `integrate` before that is an error.
const MANUAL_PATIENCE: u32 = 30;

/// Shared, and changed only through cells, so that game code may call back at any point.
pub struct Attachment {
    replica: Gd<VehicleReplica>,
    body: Body,
    hub: Rc<Hub>,
    handle: Handle,
    /// The multiplayer authority that replica and body last had.
    authority: Cell<PeerId>,
    /// How many ticks it has been in the world for, up to 2.
    age: Cell<u8>,
    released: Cell<bool>,
    controls: RefCell<Rc<Controls>>,
    listed_controls: Cell<Option<usize>>,
    by_transform: Cell<bool>,
    contacts: RefCell<Vec<Contact>>,
    /// The tick in which the body's state was last read, and the steering that came of it.
    stepped: Cell<(u64, Steering)>,
    missed_callbacks: Cell<u32>,
}

impl Attachment {
    pub fn new(
        replica: Gd<VehicleReplica>,
        body: Gd<Node3D>,
        hub: Rc<Hub>,
        handle: Handle,
    ) -> Rc<Self> {
        let body = Body::new(body);
        hub.replicas.borrow_mut().insert(handle, replica.clone());
        hub.bodies.borrow_mut().insert(body.id());
        Rc::new(Self {
            replica,
            body,
            hub,
            handle,
            authority: Cell::new(HOST),
            age: Cell::default(),
            released: Cell::default(),
            controls: RefCell::default(),
            listed_controls: Cell::default(),
            by_transform: Cell::default(),
            contacts: RefCell::default(),
            stepped: Cell::new((0, Steering::Leave)),
            missed_callbacks: Cell::default(),
        })
    }

    pub fn release(&self) {
        self.released.set(true);
        self.hub.session.borrow_mut().remove_vehicle(self.handle);
        self.hub.replicas.borrow_mut().remove(&self.handle);
        self.hub.bodies.borrow_mut().remove(&self.body.id());
        self.body.release();
    }

    /// Passes the node's settings on to the core, and the core's verdict on to the body.
    pub fn refresh(&self) {
        if !self.is_in_world() {
            return;
        }
        let (profile, hint, manual) = {
            let replica = self.replica.bind();
            (
                replica.profile.clone(),
                replica.collision_likelihood,
                replica.integration == VehicleReplica::MANUAL,
            )
        };
        let tuning = profile.map_or_else(Tuning::default, |profile| {
            profile.bind().tuning(|name, problem| {
                VehicleReplica::complain_once(
                    &self.replica,
                    name,
                    format!("its profile's {problem}"),
                );
            })
        });
        self.by_transform.set(tuning.by_transform);
        // A Rust closure would be asked whether it is valid on the physics thread, which aborts.
        self.body.hook(!manual, || self.replica.callable("integrate"));
        let (hidden, local) = {
            let mut session = self.hub.session.borrow_mut();
            let inputs = session.inputs_mut(self.handle);
            (inputs.profile, inputs.collision_hint, inputs.hull) =
                (tuning.profile, hint, self.body.hull());
            (session.is_hidden(self.handle), session.is_local(self.handle))
        };
        self.body.set_frozen(tuning.by_transform && !local);
        self.body.set_hidden(hidden);
    }

    /// Tells the core the authority that the game has given the replica, or else its body.
    pub fn claim(&self) {
        if !self.released.get() && self.body.node.is_instance_valid() {
            let given = [
                self.replica.get_multiplayer_authority(),
                self.body.node.get_multiplayer_authority(),
            ];
            if let Some(changed) = given.into_iter().find(|peer| *peer != self.authority.get()) {
                self.set_authority(changed);
            }
            self.hub.session.borrow_mut().claim(self.handle, self.authority.get());
        }
    }

    fn set_authority(&self, peer: PeerId) {
        self.authority.set(peer);
        self.replica.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
        self.body.node.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
    }

    /// The body's force-integration step, which runs before the network's tick.
    pub fn integrate(&self, mut state: Gd<PhysicsDirectBodyState3D>) {
        let time = self.hub.time.get();
        if time.step > 0.0
            && self.stepped.get().0 <= time.count
            && self.is_in_world()
            && self.body.is_dynamic()
        {
            self.missed_callbacks.set(0);
            self.step(&mut state, time.count + 1, time.next_tick(), time.step);
        }
    }

    /// The network's tick, which runs before any other node's.
    pub fn tick(&self, paused: bool) {
        let time = self.hub.time.get();
        if !self.look_around(time.count) {
            return;
        }
        if paused || !self.body.node.can_process() {
            self.hub.session.borrow_mut().hold(self.handle, self.body.pose(), time.tick);
        } else if self.body.is_dynamic() {
            self.tick_dynamic();
        } else {
            let pose = self.hub.session.borrow_mut().step_pose(
                self.handle,
                self.body.pose(),
                time.tick,
                time.step,
            );
            if let Some(pose) = pose {
                self.body.set_pose(&pose);
            }
        }
        self.refresh();
        if self.is_in_world() && !self.is_local() {
            let sample = self.hub.session.borrow_mut().controls(self.handle, time.tick);
            self.controls().write(sample.as_ref());
        }
    }

    /// Takes what the game has set in this frame's ticks: controls, and a pose set by transform.
    pub fn capture(&self, paused: bool) {
        if !self.is_in_world() || !self.is_local() {
            return;
        }
        let controls = self.controls().read();
        if !self.is_in_world() {
            return;
        }
        let mut session = self.hub.session.borrow_mut();
        session.inputs_mut(self.handle).controls = controls;
        if paused || self.body.is_dynamic() || !self.body.node.can_process() {
            return;
        }
        let (pose, time) = (self.body.pose(), self.hub.time.get().tick);
        if self.body.rigid.is_none() || self.by_transform.get() {
            session.observe_pose(self.handle, pose, time);
        } else {
            session.hold(self.handle, pose, time);
        }
    }

    pub fn teleport(
        &self,
        transform: &Transform3D,
        linear_velocity: Vector3,
    ) -> Result<(), TeleportError> {
        if !self.is_in_world() {
            return Err(TeleportError::NotAllowed);
        }
        self.claim();
        let velocity = Twist { linear: to_core(linear_velocity), ..Twist::ZERO };
        let origin = Motion { pose: convert::pose(transform, DVec3::ZERO), velocity };
        self.hub.session.borrow_mut().teleport(self.handle, origin, self.hub.time.get().now())?;
        self.body.place(&Motion { pose: self.body.pose_at(transform), velocity });
        Ok(())
    }

    pub fn stats(&self) -> VehicleStats {
        self.hub.session.borrow().vehicle_stats(self.handle, self.hub.time.get().now())
    }

    pub fn handle_event(&self, event: Event) {
        let (replica, mut body) = (self.replica.clone(), self.body.node.clone());
        if !body.is_instance_valid() {
            return;
        }
        match event {
            Event::Authority(_, peer) => self.set_authority(peer),
            Event::Abandoned(_) => self.controls().write(None),
            Event::Teleported(_) => {
                body.reset_physics_interpolation();
                replica.signals().teleported().emit();
            }
            Event::Collided(_, Contact { other, position, normal, closing_speed, .. }) => {
                let other = InstanceId::try_from_i64(other as i64)
                    .and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
                replica.signals().collided().emit(
                    other.as_ref(),
                    to_godot(position),
                    to_godot(normal),
                    closing_speed,
                );
            }
            Event::Problem(_, problem) => crate::complain(&replica.upcast(), problem),
        }
    }

    /// Checks that the node still belongs here, and returns whether it is in the world.
    fn look_around(&self, tick: u64) -> bool {
        let listed = self.replica.bind().controls.clone();
        let due = self.listed_controls.replace(Some(listed.len())) != Some(listed.len())
            || (tick + self.body.id()).is_multiple_of(REFRESH_TICKS);
        let moved_away =
            || self.replica.get_multiplayer().map(|api| api.instance_id()) != self.hub.api.get();
        if !self.body.node.is_instance_valid()
            || (due && self.replica.is_inside_tree() && moved_away())
        {
            self.replica.clone().bind_mut().leave();
            return false;
        }
        if !self.is_in_world() {
            self.hub.session.borrow_mut().withdraw(self.handle);
            return false;
        }
        if due {
            self.body.measure();
            let controls = Controls::find(&self.body.node, &listed, |problem| {
                VehicleReplica::complain_once(&self.replica, &problem, &problem);
            });
            let values = controls.read();
            self.controls.replace(Rc::new(controls));
            if self.is_in_world() {
                self.hub.session.borrow_mut().inputs_mut(self.handle).controls = values;
            }
        }
        self.is_in_world()
    }

    /// Stands in for the callback that a sleeping or new body has not had.
    fn tick_dynamic(&self) {
        let (time, Some(mut rigid)) = (self.hub.time.get(), self.body.rigid.clone()) else {
            return;
        };
        // Before its first step, the engine has not worked out a body's centre of mass.
        self.age.set(2.min(self.age.get() + 1));
        if self.stepped.get().0 != time.count
            && self.age.get() > 1
            && let Some(mut state) = self.body.direct_state()
        {
            let missed = if state.is_sleeping() { 0 } else { self.missed_callbacks.get() + 1 };
            self.missed_callbacks.set(missed.min(MANUAL_PATIENCE));
            if missed == MANUAL_PATIENCE {
                let problem = match self.replica.bind().integration {
                    VehicleReplica::MANUAL => {
                        "integration is MANUAL, but integrate() is not called. Call it from the body's _integrate_forces, or use AUTOMATIC"
                    }
                    _ => {
                        "something else has taken the body's force-integration callback. Set integration to MANUAL, and call integrate() from there"
                    }
                };
                VehicleReplica::complain_once(&self.replica, "integration", problem);
            }
            if let Steering::Jump(motion) = self.step(&mut state, time.count, time.tick, time.step)
            {
                self.body.place(&motion);
            }
        }
        // In the callback this would be undone by a VehicleBody3D's suspension.
        if self.stepped.get().1 == Steering::Sleep
            && rigid.is_able_to_sleep()
            && !rigid.is_sleeping()
        {
            rigid.set_sleeping(true);
        }
    }

    fn step(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        tick: u64,
        time: f64,
        step: f64,
    ) -> Steering {
        let mut contacts = self.contacts.borrow_mut();
        let reading =
            self.body.read(state, &mut contacts, |id| self.hub.bodies.borrow().contains(&id));
        let mut session = self.hub.session.borrow_mut();
        session.inputs_mut(self.handle).centre_of_mass = self.body.centre();
        let steering = session.step_body(self.handle, &reading, time, step);
        drop(session);
        self.body.steer(state, steering, step);
        self.stepped.set((tick, steering));
        steering
    }

    fn controls(&self) -> Rc<Controls> {
        self.controls.borrow().clone()
    }

    fn is_local(&self) -> bool {
        self.hub.session.borrow().is_local(self.handle)
    }

    fn is_in_world(&self) -> bool {
        !self.released.get()
            && self.body.node.is_instance_valid()
            && self.body.node.is_inside_tree()
            && self.replica.is_inside_tree()
    }
}
