//! The collision exceptions that the core has asked for.

use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use vehicle_replica_core::model::Handle;

/// The first vehicle has an exception for the second.
type Pair = (Handle, Handle);
type Solid = Gd<PhysicsBody3D>;

#[derive(Default)]
pub struct Exceptions {
    /// In order. A pair has no bodies if the game has its own exception for it, which must stay.
    held: Vec<(Pair, Option<[Solid; 2]>)>,
    /// Those of the last call, in order. It is kept for its memory.
    wanted: Vec<Pair>,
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
        for [one, two] in self.held.extract_if(.., is_unwanted).filter_map(|(_, bodies)| bodies) {
            if one.is_instance_valid() && two.is_instance_valid() {
                PhysicsServer3D::singleton()
                    .body_remove_collision_exception(one.get_rid(), two.get_rid());
            }
        }
        for pair in &self.wanted {
            if let Err(place) = self.held.binary_search_by_key(pair, |(pair, _)| *pair) {
                let bodies = body(pair.0).zip(body(pair.1)).and_then(|(one, two)| add(one, two));
                self.held.insert(place, (*pair, bodies));
            }
        }
    }
}

fn add(one: Solid, two: Solid) -> Option<[Solid; 2]> {
    if one.get_collision_exceptions().contains(&two) {
        return None;
    }
    PhysicsServer3D::singleton().body_add_collision_exception(one.get_rid(), two.get_rid());
    Some([one, two])
}
