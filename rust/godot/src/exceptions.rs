//! The collision exceptions that the core has asked for.

use godot::classes::{PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

/// Two vehicles, by the indices of their handles.
type Pair = (usize, usize);

#[derive(Default)]
pub struct Exceptions {
    /// In order. A pair has no bodies if the game has its own exception for it, which must stay.
    held: Vec<(Pair, Option<[Gd<RigidBody3D>; 2]>)>,
}

impl Exceptions {
    /// Adds and removes exceptions until they are the `wanted` ones, which are in order.
    pub fn keep(&mut self, wanted: &[Pair], body: impl Fn(usize) -> Option<Gd<RigidBody3D>>) {
        let is_unwanted = |(pair, _): &mut (Pair, _)| wanted.binary_search(pair).is_err();
        for [one, two] in self.held.extract_if(.., is_unwanted).filter_map(|(_, bodies)| bodies) {
            if one.is_instance_valid() && two.is_instance_valid() {
                PhysicsServer3D::singleton()
                    .body_remove_collision_exception(one.get_rid(), two.get_rid());
            }
        }
        for pair in wanted {
            if let Err(place) = self.held.binary_search_by_key(pair, |(pair, _)| *pair) {
                let bodies = body(pair.0).zip(body(pair.1)).and_then(|(one, two)| add(one, two));
                self.held.insert(place, (*pair, bodies));
            }
        }
    }
}

fn add(one: Gd<RigidBody3D>, two: Gd<RigidBody3D>) -> Option<[Gd<RigidBody3D>; 2]> {
    if one.get_collision_exceptions().contains(&two.clone().upcast::<PhysicsBody3D>()) {
        return None;
    }
    PhysicsServer3D::singleton().body_add_collision_exception(one.get_rid(), two.get_rid());
    Some([one, two])
}
