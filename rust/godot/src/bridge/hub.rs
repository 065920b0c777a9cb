//! What a `VehicleNetwork` shares with its replicas, and its passes over them.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::gates::Gate;
use vehicle_replica_core::link::Detour;
use vehicle_replica_core::model::{ByHandle, Contact, Handle};
use vehicle_replica_core::session::Session;

use super::exceptions::Exceptions;
use super::prefetch::Prefetcher;
use super::time::PhysicsTime;
use super::{Attachment, Origin};

/// Ticks between looks at whether the game has done anything to a dozing vehicle.
const SLEEPER_TICKS: u64 = 8;

/// Borrows of its fields never outlast a call into the core.
#[derive(Default)]
pub struct Hub {
    pub session: RefCell<Session>,
    /// The bad network, while there is one.
    pub detour: RefCell<Option<Detour>>,
    /// The `MultiplayerAPI` that it serves.
    pub api: Cell<Option<InstanceId>>,
    pub origin: Origin,
    time: Cell<PhysicsTime>,
    attachments: RefCell<ByHandle<Rc<Attachment>>>,
    /// The replicas by the instance ids of their bodies.
    bodies: RefCell<HashMap<u64, Handle>>,
    /// The instance ids of the bodies that have been shown as attached ones.
    shown_parts: RefCell<HashSet<u64>>,
    /// The gates' nodes, by the digests of their paths.
    gates: RefCell<HashMap<u32, InstanceId>>,
    /// Those whose nodes have changed since the last tick.
    changed: Errands,
    /// Those whose chores are due.
    chores: Errands,
    /// Those that ride in another vehicle in this tick.
    riders: Errands,
    /// Those that must be looked at again once the game has had its turn.
    watched: Errands,
    /// Those that have a visual, or that slide.
    settling: Errands,
    exceptions: RefCell<Exceptions>,
    /// Those that have left some collision layers, to pass through another.
    unseen: RefCell<Vec<Handle>>,
    pub(super) prefetcher: RefCell<Prefetcher>,
    /// The contacts of the body that is being stepped. It is kept for its memory.
    pub(super) contacts: RefCell<Vec<Contact>>,
}

/// A list of vehicles, which may grow while it is gone through.
#[derive(Default)]
struct Errands(RefCell<Vec<Handle>>);

impl Errands {
    fn add(&self, handle: Handle) {
        self.0.borrow_mut().push(handle);
    }

    fn get(&self, index: usize) -> Option<Handle> {
        self.0.borrow().get(index).copied()
    }

    fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

impl Hub {
    pub fn time(&self) -> PhysicsTime {
        self.time.get()
    }

    pub fn attachment(&self, handle: Handle) -> Option<Rc<Attachment>> {
        self.attachments.borrow().get(handle).cloned()
    }

    /// All attachments as they are now.
    pub fn attachments(&self) -> Vec<Rc<Attachment>> {
        self.attachments.borrow().iter().map(|(_, attachment)| attachment.clone()).collect()
    }

    /// Whether the node with this instance id is the body of one of its replicas.
    pub fn has_body(&self, id: u64) -> bool {
        self.bodies.borrow().contains_key(&id)
    }

    /// The vehicle that `node` belongs to: as its body, as an attached one, or by being under either.
    pub(super) fn vehicle_of(&self, node: &Gd<Node>) -> Option<Handle> {
        std::iter::successors(Some(node.clone()), |node| node.get_parent()).find_map(|node| {
            let id = node.instance_id().to_i64() as u64;
            let tug = || node.is_class("RigidBody3D").then(|| Some(self.owner_of(id)?.0))?;
            self.vehicle_with(id).or_else(tug)
        })
    }

    /// The vehicle that has the body with this instance id as its own.
    pub(super) fn vehicle_with(&self, id: u64) -> Option<Handle> {
        self.bodies.borrow().get(&id).copied()
    }

    /// The vehicle that steers that body, and the body's index if it is an attached one.
    pub(super) fn owner_of(&self, id: u64) -> Option<(Handle, Option<usize>)> {
        let attachments = self.attachments.borrow();
        let tug =
            attachments.iter().find_map(|(handle, it)| Some((handle, Some(it.part_index(id)?))));
        tug.or_else(|| Some((self.vehicle_with(id)?, None)))
    }

    pub(super) fn note_shown_part(&self, id: u64, is_shown: bool) {
        let mut parts = self.shown_parts.borrow_mut();
        if !is_shown {
            parts.remove(&id);
        } else if parts.insert(id) {
            parts.retain(|id| InstanceId::from_i64(*id as i64).lookup_validity());
        }
    }

    pub(super) fn was_shown_part(&self, id: u64) -> bool {
        self.shown_parts.borrow().contains(&id)
    }

    /// Adds, moves or removes a gate with its node.
    pub fn set_gate(&self, name: u32, gate: Option<(Gate, InstanceId)>) {
        self.session.borrow_mut().set_gate(name, gate.map(|it| it.0));
        let mut gates = self.gates.borrow_mut();
        _ = if let Some((_, node)) = gate { gates.insert(name, node) } else { gates.remove(&name) };
    }

    pub(super) fn gate(&self, name: u32) -> Option<InstanceId> {
        self.gates.borrow().get(&name).copied()
    }

    /// Moves on to the next tick.
    pub fn advance(&self, step: f64) {
        self.each(|index| self.watched.get(index), Attachment::take_controls);
        self.time.set(self.time().ticked(step));
    }

    /// The network's tick, which runs after the bodies' callbacks and before any other node's.
    pub fn tick(self: &Rc<Self>, is_paused: bool) {
        let time = self.time();
        self.poll_sleepers();
        let mut changed = self.changed.0.take();
        changed.sort_unstable();
        self.each(|index| changed.get(index).copied(), Attachment::catch_up);
        self.session.borrow_mut().tick(time.tick, time.step);
        self.keep_exceptions();
        self.sift_neighbours();

        self.riders.clear();
        self.watched.clear();
        self.settling.clear();
        let mut next = 0;
        while let Some(handle) = { self.session.borrow().next_visit(next, time.tick) } {
            next = handle.index() + 1;
            let Some(needs) = self.attachment(handle).and_then(|it| it.visit(is_paused)) else {
                continue;
            };
            if needs.rides {
                self.riders.add(handle);
            }
            if needs.watching {
                self.watched.add(handle);
            }
            if needs.settling {
                self.settling.add(handle);
            }
        }
        // By now every carrier has been moved.
        self.each(|index| self.riders.get(index), Attachment::ride);
        self.each(|index| self.chores.get(index), Attachment::do_chores);
        self.chores.clear();
        self.each(|index| self.riders.get(index), Attachment::find_footing);
        if self.settling.get(0).or(self.riders.get(0)).is_some() {
            // Deferred calls run when all nodes have had their turn in this tick.
            let hub = Rc::downgrade(self);
            let settle = move |_: &[&Variant]| {
                if let Some(hub) = hub.upgrade() {
                    hub.settle();
                }
            };
            Callable::from_fn("VehicleNetwork.settle", settle).call_deferred(&[]);
        }
    }

    /// Between the game's scripts and the engine's step.
    fn settle(&self) {
        self.exceptions.borrow_mut().put_back();
        self.each(|index| self.settling.get(index), Attachment::settle);
        self.each(|index| self.riders.get(index), Attachment::keep_up);
    }

    /// Lets a passenger collide with its carrier until the engine's next step, or undoes that.
    pub(super) fn lift_exception(&self, passenger: Handle, carrier: Handle, is_lifted: bool) {
        self.exceptions.borrow_mut().lift((carrier, passenger), is_lifted);
    }

    /// Takes what the game has done in this frame's ticks.
    pub fn capture(&self, is_paused: bool) {
        self.each(|index| self.watched.get(index), |attachment| attachment.capture(is_paused));
    }

    /// Has the core pack all that is due, with fresh values.
    pub fn flush(&self) {
        self.each(
            |index| self.session.borrow().senders().get(index).copied(),
            Attachment::prepare_snapshot,
        );
        self.session.borrow_mut().flush(self.time().now());
    }

    pub(super) fn add(&self, attachment: &Rc<Attachment>, body: u64) {
        self.bodies.borrow_mut().insert(body, attachment.handle());
        self.attachments.borrow_mut().insert(attachment.handle(), attachment.clone());
    }

    pub(super) fn remove(&self, handle: Handle, body: u64) {
        self.session.borrow_mut().remove_vehicle(handle);
        self.keep_exceptions();
        self.attachments.borrow_mut().remove(handle);
        self.bodies.borrow_mut().remove(&body);
    }

    /// Has a vehicle catch up with its node at the start of the next tick.
    pub(super) fn note_change(&self, handle: Handle) {
        self.changed.add(handle);
    }

    pub(super) fn note_chores(&self, handle: Handle) {
        self.chores.add(handle);
    }

    /// The attachments that have yet to catch up.
    pub(super) fn each_changed(&self, visit: impl Fn(&Attachment)) {
        self.each(|index| self.changed.get(index), visit);
    }

    /// Has the engine pass the vehicles through each other that the core wants it to, and no others.
    pub(super) fn keep_exceptions(&self) {
        let (session, attachments) = (self.session.borrow(), self.attachments.borrow());
        let wanted = session.fleet().passing_pairs(self.time().tick);
        self.exceptions.borrow_mut().keep(wanted, |handle| attachments.get(handle)?.solid_body());

        // Wheels and rays know no exceptions, and would climb a vehicle that they pass through.
        let mut unseen = self.unseen.borrow_mut();
        let lagging = || session.fleet().lagging_pairs();
        unseen.extend(lagging().map(|(handle, _)| handle));
        unseen.sort_unstable();
        unseen.dedup();
        unseen.retain(|handle| {
            let passed = lagging().filter(|(it, _)| it == handle);
            let masks = passed.filter_map(|(_, other)| attachments.get(other)?.solid_body());
            let layers = masks.fold(0, |all, other| all | other.get_collision_mask());
            if let Some(attachment) = attachments.get(*handle) {
                attachment.leave_layers(layers);
            }
            layers != 0
        });
    }

    fn sift_neighbours(&self) {
        let (attachments, mut exceptions) =
            (self.attachments.borrow(), self.exceptions.borrow_mut());
        let body = |handle| attachments.get(handle)?.solid_body();
        self.session.borrow_mut().sift_neighbours(|one, two| {
            body(one).zip(body(two)).is_some_and(|(one, two)| exceptions.can_collide(&one, &two))
        });
    }

    /// Takes a few of them in each tick.
    fn poll_sleepers(&self) {
        let (time, session, attachments) =
            (self.time(), self.session.borrow(), self.attachments.borrow());
        let dozing =
            session.fleet().dozing((time.count % SLEEPER_TICKS) as usize, SLEEPER_TICKS as usize);
        dozing.filter_map(|handle| attachments.get(handle)).for_each(|it| it.poll_asleep());
    }

    /// Visits the vehicles of a list. `visit` may add and remove vehicles.
    fn each(&self, list: impl Fn(usize) -> Option<Handle>, visit: impl Fn(&Attachment)) {
        for handle in (0..).map_while(list) {
            self.attachment(handle).inspect(|attachment| visit(attachment));
        }
    }
}
