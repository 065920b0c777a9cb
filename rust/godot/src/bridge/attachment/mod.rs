//! A replica that has joined a network: its nodes, and the reading and writing of them.

mod calls;
mod chores;
mod ground;
mod hook;
mod kinematic;
mod parts;
mod riding;
mod settings;
mod showing;
mod step_function;
mod stepping;
mod verdicts;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Handle, PeerId, USUAL_HOST};
use vehicle_replica_core::session::Session;

pub use settings::Declaration;

use super::body::Body;
use super::values::Layout;
use super::visual::Visual;
use super::{Hub, Origin};
use ground::Below;
use hook::Hook;
use parts::Parts;
use settings::Settings;
use stepping::Progress;

/// The node that an attachment works for.
pub trait Owner {
    /// Its settings as they stand.
    fn declaration(&self) -> Declaration;
    /// The attachment of the carrier that it names.
    fn carrier(&self) -> Option<Rc<Attachment>>;
    /// Has it name the node of this attachment as its carrier, or none.
    fn name_carrier(&self, carrier: Option<&Attachment>);
    /// Has it leave the network, and try to join again.
    fn leave(&self);
    /// Logs `problem` unless something with the same `topic` has been logged before.
    fn complain_once(&self, topic: &str, problem: &str);
}

/// Where the owner is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Whereabouts {
    /// Then the body is alive and in the tree too, and need not be asked.
    UnderBody,
    BesideBody,
    OutOfTree,
    /// It has left the network, and the handle may be another vehicle's.
    Released,
}

/// Shared, and changed only through cells, so that game code may call back at any point. All state
/// of the vehicle itself is in the core.
pub struct Attachment {
    hub: Rc<Hub>,
    handle: Handle,
    whereabouts: Cell<Whereabouts>,
    progress: Cell<Progress>,
    /// The multiplayer authority that owner and body last had.
    authority: Cell<PeerId>,
    body: Body,
    /// None until the network's first tick. Until then the game may still be adding the nodes that
    /// the lists name.
    found: RefCell<Option<Rc<Found>>>,
    below: RefCell<Below>,
    visual: RefCell<Option<Rc<Visual>>>,
    settings: RefCell<Box<Settings>>,
    hook: Hook,
    node: Gd<Node>,
    owner: Box<dyn Owner>,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.hook.cut();
    }
}

/// What the owner's lists name.
#[derive(Default)]
struct Found {
    layout: Layout,
    parts: Parts,
}

impl Attachment {
    pub fn new(
        (node, owner): (Gd<Node>, Box<dyn Owner>),
        body: Gd<Node3D>,
        hub: Rc<Hub>,
        handle: Handle,
    ) -> Rc<Self> {
        let attachment = Rc::new(Self {
            hub: hub.clone(),
            handle,
            whereabouts: Cell::new(Whereabouts::OutOfTree),
            progress: Cell::default(),
            authority: Cell::new(USUAL_HOST),
            body: Body::new(body, &hub.origin),
            found: RefCell::default(),
            below: RefCell::default(),
            visual: RefCell::default(),
            settings: RefCell::default(),
            hook: Hook::default(),
            node,
            owner,
        });
        attachment.hook.tie(&attachment);
        hub.add(&attachment, attachment.body.id());
        attachment.set_in_tree(true);
        attachment
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    pub fn origin(&self) -> &Origin {
        &self.hub.origin
    }

    /// The owner's node.
    pub fn node(&self) -> &Gd<Node> {
        &self.node
    }

    /// Whether its body has not been freed.
    pub fn has_body(&self) -> bool {
        self.body.exists()
    }

    /// Leaves the core, and undoes all that has been done to the bodies.
    pub fn release(&self) {
        self.whereabouts.set(Whereabouts::Released);
        self.hub.remove(self.handle, self.body.id());
        self.found().parts.dependents().for_each(Body::release);
        self.take_visual(None);
        self.body.release();
    }

    /// The owner has entered or left the tree.
    pub fn set_in_tree(self: &Rc<Self>, is_inside: bool) {
        self.whereabouts.set(match is_inside {
            false => Whereabouts::OutOfTree,
            true if self.body.is_above(&self.node) => Whereabouts::UnderBody,
            true => Whereabouts::BesideBody,
        });
        self.note_change();
        if is_inside && self.progress.get().has_been_away {
            self.show_before_frame();
        }
    }

    /// The index of the body with this instance id among its attached ones.
    pub(super) fn part_index(&self, id: u64) -> Option<usize> {
        self.found().parts.bodies().find(|(_, part)| part.id() == id).map(|(index, _)| index)
    }

    /// Its body, if that can collide.
    pub(super) fn solid_body(&self) -> Option<Gd<PhysicsBody3D>> {
        self.body.solid()
    }

    /// Takes its body off these collision `layers`, and puts it back on all its others.
    pub(super) fn leave_layers(&self, layers: u32) {
        self.body.leave_layers(layers);
    }

    /// The core, unless game code has made the owner leave it.
    fn session(&self) -> Option<RefMut<'_, Session>> {
        (self.whereabouts.get() != Whereabouts::Released).then(|| self.hub.session.borrow_mut())
    }

    /// The same, and only while its nodes are in the tree.
    fn session_in_world(&self) -> Option<RefMut<'_, Session>> {
        self.is_in_world().then(|| self.hub.session.borrow_mut())
    }

    fn found(&self) -> Rc<Found> {
        self.found.borrow().clone().unwrap_or_default()
    }

    fn is_in_world(&self) -> bool {
        match self.whereabouts.get() {
            Whereabouts::UnderBody => true,
            Whereabouts::BesideBody => self.body.is_in_world(),
            Whereabouts::OutOfTree | Whereabouts::Released => false,
        }
    }

    fn note<R>(&self, change: impl FnOnce(&mut Progress) -> R) -> R {
        let mut progress = self.progress.get();
        let result = change(&mut progress);
        self.progress.set(progress);
        result
    }

    /// The turn after `tick` of something that is done once in `ticks`. Each vehicle has its own.
    fn turn_after(&self, tick: u64, ticks: u64) -> u64 {
        let phase = self.handle.index() as u64;
        (tick + 1 + phase).next_multiple_of(ticks) - phase
    }
}
