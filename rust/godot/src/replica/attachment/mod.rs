//! A replica that has joined a network: its work in each tick and frame.

mod calls;
mod driving;
mod events;
mod parts;
mod riding;
mod step_function;
mod stepping;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use vehicle_replica_core::collisions::Contact;
use vehicle_replica_core::driving::{Amender, Forecast, Stepper};
use vehicle_replica_core::session::{Handle, Session};
use vehicle_replica_core::values::Values;
use vehicle_replica_core::vehicle::Steering;
use vehicle_replica_core::{HOST, PeerId};

use super::{VehicleReplica, mistakes};
use crate::body::Body;
use crate::hub::Hub;
use crate::profile::Tuning;
use crate::values::Layout;
use parts::Part;
use riding::Ride;

/// Ticks between looks at the node's settings and profile. Each costs several calls into the
/// engine.
const SETTINGS_TICKS: u64 = 4;
/// Ticks between looks at what rarely changes: shapes, listed properties and the `MultiplayerAPI`.
const REFRESH_TICKS: u64 = 256;
/// Ticks between looks at reliable properties, and on the host at what is under a client's vehicle.
const SLOW_TICKS: u64 = 16;

/// Shared, and changed only through cells, so that game code may call back at any point.
pub struct Attachment {
    pub replica: Gd<VehicleReplica>,
    body: Body,
    hub: Rc<Hub>,
    handle: Handle,
    /// The multiplayer authority that replica and body last had.
    authority: Cell<PeerId>,
    /// How many ticks it has been in the world for, up to 2.
    age: Cell<u8>,
    released: Cell<bool>,
    in_tree: Cell<bool>,
    /// Then the body is alive and in the tree whenever the replica is, and need not be asked.
    body_is_ancestor: Cell<bool>,
    layout: RefCell<Rc<Layout>>,
    /// The lengths of the node's three lists when the layout was made.
    listed: Cell<Option<[usize; 3]>>,
    parts: RefCell<Rc<[Part]>>,
    ride: RefCell<Option<Ride>>,
    /// The carrier that it has just left, and the tick from which the two collide again.
    alighting: RefCell<Option<(Gd<PhysicsBody3D>, u64)>>,
    has_carrier: Cell<bool>,
    by_transform: Cell<bool>,
    /// Whether physics moved the body in the last tick.
    simulated: Cell<bool>,
    contacts: RefCell<Vec<Contact>>,
    /// The tick in which the body's state was last read, and the steering that came of it.
    stepped: Cell<(u64, Steering)>,
    missed_callbacks: Cell<u32>,
    /// The tick from which its reliable values are next read.
    reliable_due: Cell<u64>,
    /// Whether this peer sends its controls to the server, and the tick that they were last of.
    predicted: Cell<bool>,
    taken: Cell<u64>,
    step_function: RefCell<Option<Callable>>,
    stepper: RefCell<Stepper>,
    forecast: RefCell<Option<Box<Forecast>>>,
    amender: RefCell<Amender>,
}

impl Attachment {
    pub fn new(
        replica: Gd<VehicleReplica>,
        body: Gd<Node3D>,
        hub: Rc<Hub>,
        handle: Handle,
    ) -> Rc<Self> {
        let attachment = Rc::new(Self {
            body_is_ancestor: Cell::new(body.is_ancestor_of(&replica)),
            replica,
            body: Body::new(body),
            hub: hub.clone(),
            handle,
            authority: Cell::new(HOST),
            age: Cell::default(),
            released: Cell::default(),
            in_tree: Cell::new(true),
            layout: RefCell::default(),
            listed: Cell::default(),
            parts: RefCell::default(),
            ride: RefCell::default(),
            alighting: RefCell::default(),
            has_carrier: Cell::default(),
            by_transform: Cell::default(),
            simulated: Cell::default(),
            contacts: RefCell::default(),
            stepped: Cell::new((0, Steering::Leave)),
            missed_callbacks: Cell::default(),
            reliable_due: Cell::default(),
            predicted: Cell::default(),
            taken: Cell::default(),
            step_function: RefCell::default(),
            stepper: RefCell::default(),
            forecast: RefCell::default(),
            amender: RefCell::default(),
        });
        hub.bodies.borrow_mut().insert(attachment.body.id());
        hub.set_attachment(handle, Some(attachment.clone()));
        attachment
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    pub fn release(&self) {
        self.released.set(true);
        self.hub.session.borrow_mut().remove_vehicle(self.handle);
        self.hub.keep_exceptions();
        self.hub.set_attachment(self.handle, None);
        self.hub.bodies.borrow_mut().remove(&self.body.id());
        self.set_ride(None);
        self.finish_alighting();
        self.parts().iter().for_each(|part| part.body.release());
        self.body.release();
    }

    /// Its body, if that is a rigid one and in the world.
    pub fn rigid_body(&self) -> Option<Gd<godot::classes::RigidBody3D>> {
        if self.is_in_world() { self.body.rigid.clone() } else { None }
    }

    /// The replica has entered or left the tree.
    pub fn set_in_tree(&self, inside: bool, replica: &Gd<Node>) {
        self.in_tree.set(inside);
        self.body_is_ancestor.set(
            inside && self.body.node.is_instance_valid() && self.body.node.is_ancestor_of(replica),
        );
    }

    /// Passes what the game has set on to the core: before each call, and `ticking` as the first
    /// part of the network's tick.
    pub fn prepare(&self, ticking: bool) {
        if !self.is_in_world() {
            if !self.released.get() && !self.body.node.is_instance_valid() {
                self.replica.clone().bind_mut().leave();
            }
            if let Some(mut session) = self.session() {
                session.withdraw(self.handle);
            }
            return;
        }
        if ticking && self.age.get() > 1 && !self.is_due(SETTINGS_TICKS) {
            return;
        }
        let (served, function) = self.replica.bind().mode();
        self.session().iter_mut().for_each(|session| session.set_served(self.handle, served));
        self.claim();
        let has_step_function = function.is_some() && self.body.rigid.is_some();
        if function.is_some() && !has_step_function {
            self.complain_once(
                "step_function",
                "its step_function is not used. Make its body a RigidBody3D",
            );
        }
        if function.is_none() && self.replica.bind().has_broken_step_function() {
            self.complain_once("step_function", mistakes::NO_SUCH_FUNCTION);
        }
        self.step_function.replace(function);
        self.body.set_unforced(has_step_function);
        let replica = self.replica.bind();
        let (profile, manual) =
            (replica.profile.clone(), replica.integration == VehicleReplica::MANUAL);
        let listed = [
            replica.controls.len(),
            replica.synced_properties.len(),
            replica.attached_bodies.len(),
        ];
        self.has_carrier.set(replica.get_carrier().is_some());
        if let Some(mut session) = self.session() {
            let inputs = session.inputs_mut(self.handle);
            (inputs.collision_hint, inputs.starts_with_driver) =
                (replica.collision_likelihood, replica.starts_with_driver);
            (inputs.seat_locked, inputs.expected_top_speed) =
                (replica.seat_locked, replica.expected_top_speed);
            session.set_step_function(self.handle, has_step_function);
        }
        drop(replica);
        let tuning = profile.map_or_else(Tuning::default, |profile| {
            profile.bind().tuning(|name, problem| {
                self.complain_once(name, format!("its profile's {problem}"))
            })
        });
        self.by_transform.set(tuning.by_transform);
        // A Rust closure would be asked whether it is valid on the physics thread, which aborts.
        self.body.hook(!manual, || self.replica.callable("_integrate_hooked"));
        // Until the network's first tick, the game may still be adding the nodes that the lists
        // name.
        if ticking
            && (self.listed.replace(Some(listed)) != Some(listed) || self.is_due(REFRESH_TICKS))
        {
            self.look_around();
        }
        if let Some(mut session) = self.session() {
            let inputs = session.inputs_mut(self.handle);
            (inputs.profile, inputs.hull) = (tuning.profile, self.body.hull());
        }
    }

    /// Hides, shows, freezes or thaws the bodies, as the core has it.
    pub fn show(&self) {
        let Some((hidden, local, carrier)) = self.session().map(|session| {
            (
                session.is_hidden(self.handle),
                session.is_local(self.handle),
                session.carrier(self.handle),
            )
        }) else {
            return;
        };
        let frozen = self.by_transform.get() && !local;
        let hidden = hidden || carrier == Some(None);
        for part in self.parts().iter().filter(|part| part.is_in_world()) {
            part.body.set_frozen(frozen);
            part.body.set_hidden(hidden);
        }
        if self.is_in_world() {
            self.body.set_frozen(frozen || carrier.is_some() || self.ride.borrow().is_some());
            self.body.set_hidden(hidden);
        }
    }

    /// Takes what the game has set in this frame's ticks: values, and a pose set by transform.
    pub fn capture(&self, paused: bool) {
        self.take_controls();
        let Some(due) = self
            .session()
            .filter(|session| self.in_tree.get() && session.is_local(self.handle))
            .map(|session| session.wants_values(self.handle))
        else {
            return;
        };
        if !self.is_in_world() {
            return;
        }
        let layout = self.layout();
        let values = if due { self.read_values(&layout) } else { layout.read_controls() };
        // This runs once a frame, which may hold several ticks.
        let tick = self.hub.time.get().count;
        if tick >= self.reliable_due.get() && !layout.reliable.is_empty() {
            self.reliable_due.set(tick + SLOW_TICKS);
            self.publish_reliable(&layout);
        }
        let Some(mut session) = self.session().filter(|_| self.is_in_world()) else { return };
        let kept = &mut session.inputs_mut(self.handle).values;
        if due {
            *kept = values;
        } else {
            kept.steps_mut()
                .iter_mut()
                .zip(values.steps())
                .for_each(|(kept, control)| *kept = *control);
        }
        if paused || self.simulated.get() || self.body.is_dynamic() || !self.body.node.can_process()
        {
            return;
        }
        let (pose, time) = (self.travelling_pose(), self.hub.time.get().tick);
        if self.body.rigid.is_none() || self.by_transform.get() || self.ride.borrow().is_some() {
            session.observe_pose(self.handle, pose, time);
        } else {
            session.hold(self.handle, pose, time);
        }
    }

    /// Tells the core the authority that the game has given the replica, or else its body.
    fn claim(&self) {
        let given =
            [self.replica.get_multiplayer_authority(), self.body.node.get_multiplayer_authority()];
        if let Some(changed) = given.into_iter().find(|peer| *peer != self.authority.get()) {
            self.set_authority(changed);
            if let Some(mut session) = self.session() {
                session.claim(self.handle, changed);
            }
        }
    }

    fn set_authority(&self, peer: PeerId) {
        self.authority.set(peer);
        self.replica.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
        let parts = self.parts();
        for body in parts
            .iter()
            .map(|part| &part.body)
            .chain([&self.body])
            .filter(|body| body.node.is_instance_valid())
        {
            body.node.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
        }
    }

    /// Checks that the node still belongs to this network, and finds its shapes and properties.
    fn look_around(&self) {
        if self.replica.get_multiplayer().map(|api| api.instance_id()) != self.hub.api.get() {
            return self.replica.clone().bind_mut().leave();
        }
        let (controls, properties, attached) = {
            let replica = self.replica.bind();
            (
                replica.controls.clone(),
                replica.synced_properties.clone(),
                replica.attached_bodies.clone(),
            )
        };
        self.body.measure();
        self.find_parts(&attached);
        let layout =
            Layout::find(&self.body.node, &controls, &properties, self.parts().len(), |problem| {
                self.complain_once(&problem, &problem)
            });
        let (served, function) = self.replica.bind().mode();
        let problems =
            [layout.server_problem().filter(|_| served), function.and(layout.step_problem())];
        problems.iter().flatten().for_each(|problem| self.complain_once(problem, problem));
        let (values, control_count) = (self.read_values(&layout), layout.control_count());
        self.layout.replace(Rc::new(layout));
        if let Some(mut session) = self.session() {
            let inputs = session.inputs_mut(self.handle);
            (inputs.values, inputs.control_count) = (values, control_count);
        }
    }

    fn read_values(&self, layout: &Layout) -> Values {
        let known = self.session().map(|mut session| {
            (session.inputs_mut(self.handle).values, session.is_standing(self.handle))
        });
        let (before, standing) = known.unwrap_or_default();
        layout.read(&before, standing, self.parts().iter().map(Part::relative))
    }

    /// The core, unless game code has made this replica leave it.
    fn session(&self) -> Option<RefMut<'_, Session>> {
        (!self.released.get()).then(|| self.hub.session.borrow_mut())
    }

    fn layout(&self) -> Rc<Layout> {
        self.layout.borrow().clone()
    }

    fn parts(&self) -> Rc<[Part]> {
        self.parts.borrow().clone()
    }

    /// True once in `ticks`, at a different tick for each vehicle.
    fn is_due(&self, ticks: u64) -> bool {
        (self.hub.time.get().count + self.handle.index() as u64).is_multiple_of(ticks)
    }

    fn is_in_world(&self) -> bool {
        let body = &self.body.node;
        !self.released.get()
            && self.in_tree.get()
            && (self.body_is_ancestor.get() || body.is_instance_valid() && body.is_inside_tree())
    }

    fn complain_once(&self, topic: &str, problem: impl std::fmt::Display) {
        VehicleReplica::complain_once(&self.replica, topic, problem);
    }
}
