//! Which vehicles pass through each other: by the game's own layers and exceptions, and because the core
//! has asked for it.

use godot::classes::{Engine, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use vehicle_replica_core::model::Handle;

/// The first vehicle has an exception for the second.
type Pair = (Handle, Handle);
type Solid = Gd<PhysicsBody3D>;

#[derive(Default)]
pub struct Exceptions {
    /// In order. A pair has no exception if the game has its own for it, which must stay.
    held: Vec<(Pair, Option<Exception>)>,
    /// Those of the last call, in order. It is kept for its memory.
    wanted: Vec<Pair>,
    /// The bodies that have an exception for a freed one, and so are not asked again and again.
    stale: Vec<InstanceId>,
}

impl Exceptions {
    /// Adds and removes exceptions until they are the `wanted` ones.
    pub fn keep(
        &mut self,
        wanted: impl Iterator<Item = Pair>,
        body: impl Fn(Handle) -> Option<Solid>,
    ) {
        self.wanted.clear();
        self.wanted.extend(wanted);
        self.wanted.sort_unstable();
        let is_unwanted = |(pair, _): &mut (Pair, _)| self.wanted.binary_search(pair).is_err();
        self.held.extract_if(.., is_unwanted).filter_map(|(_, it)| it).for_each(Exception::remove);
        for pair in &self.wanted {
            if let Err(place) = self.held.binary_search_by_key(pair, |(pair, _)| *pair) {
                let bodies = body(pair.0).zip(body(pair.1));
                self.held.insert(
                    place,
                    (*pair, bodies.and_then(|(one, two)| Exception::add(one, &two))),
                );
            }
        }
    }

    /// Takes one of the addon's own away for a while, or undoes that.
    pub fn lift(&mut self, pair: Pair, is_lifted: bool) {
        if let Ok(index) = self.held.binary_search_by_key(&pair, |(pair, _)| *pair)
            && let Some(exception) = &mut self.held[index].1
        {
            exception.set_in_force(!is_lifted);
        }
    }

    /// Undoes all lifting.
    pub fn put_back(&mut self) {
        for exception in self.held.iter_mut().filter_map(|(_, it)| it.as_mut()) {
            exception.set_in_force(true);
        }
    }

    /// Whether the engine would keep two bodies apart.
    pub fn can_collide(&mut self, one: &Solid, two: &Solid) -> bool {
        let sees =
            |one: &Solid, two: &Solid| one.get_collision_mask() & two.get_collision_layer() != 0;
        (sees(one, two) || sees(two, one)) && !self.excepts(one, two) && !self.excepts(two, one)
    }

    fn excepts(&mut self, holder: &Solid, other: &Solid) -> bool {
        if self.stale.contains(&holder.instance_id()) {
            return false;
        }
        let exceptions = exceptions_of(holder);
        if exceptions.contains(&None) {
            self.stale.retain(|it| it.lookup_validity());
            self.stale.push(holder.instance_id());
        }
        exceptions.contains(&Some(other.instance_id()))
    }
}

/// One that the addon has added. It outlasts the other body unless it is removed.
struct Exception {
    holder: Solid,
    other: Rid,
    is_in_force: bool,
}

impl Exception {
    fn add(holder: Solid, other: &Solid) -> Option<Self> {
        if exceptions_of(&holder).contains(&Some(other.instance_id())) {
            return None;
        }
        let mut exception = Self { holder, other: other.get_rid(), is_in_force: false };
        exception.set_in_force(true);
        Some(exception)
    }

    fn remove(mut self) {
        self.set_in_force(false);
    }

    fn set_in_force(&mut self, is_in_force: bool) {
        let has_changed = std::mem::replace(&mut self.is_in_force, is_in_force) != is_in_force;
        if !(has_changed && self.holder.is_instance_valid()) {
            return;
        }
        let (mut server, holder) = (PhysicsServer3D::singleton(), self.holder.get_rid());
        if is_in_force {
            server.body_add_collision_exception(holder, self.other);
        } else {
            server.body_remove_collision_exception(holder, self.other);
        }
    }
}

/// The bodies that `holder` has exceptions for, with none for each that has been freed. The engine logs
/// an error for those, which is kept from the console, though the editor's debugger still lists it.
fn exceptions_of(holder: &Solid) -> Vec<Option<InstanceId>> {
    let mut engine = Engine::singleton();
    let prints_errors = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let exceptions = holder.get_collision_exceptions();
    engine.set_print_error_messages(prints_errors);
    exceptions.upcast_any_array().iter_shared().map(|it| it.object_id()).collect()
}
