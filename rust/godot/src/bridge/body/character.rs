//! What only a `CharacterBody3D` has. Its script moves it, and may do so on a replica too.

use std::cell::Cell;

use godot::classes::character_body_3d::MotionMode;
use godot::classes::{
    CharacterBody3D, PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D,
};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Handle, Hit, Motion, Pose};

use super::Body;
use crate::bridge::convert::{to_core, to_godot};

/// As many as `move_and_slide()` looks at. The deepest one may be the floor, and not what is in the way.
const MAX_COLLISIONS: i32 = 6;
/// A body that would be pushed out by more than this many metres is inside something, not on it.
const INSIDE: real = 0.1;

pub(super) struct Character {
    node: Gd<CharacterBody3D>,
    question: Gd<PhysicsTestMotionParameters3D>,
    answer: Gd<PhysicsTestMotionResult3D>,
    lead: Cell<Option<Lead>>,
    /// Whether a script has moved the replica in the last tick.
    is_scripted: Cell<bool>,
    /// While it ignores platforms: the layers of those that it would ride on.
    platform_layers: Cell<Option<u32>>,
}

/// How a replica is to end this tick, whatever its script does.
#[derive(Clone, Copy)]
struct Lead {
    pose: Pose,
    velocity: DVec3,
    /// Its transform before the scripts.
    start: Transform3D,
}

impl Character {
    pub fn new(node: Gd<CharacterBody3D>) -> Self {
        let mut question = PhysicsTestMotionParameters3D::new_gd();
        question.set_max_collisions(MAX_COLLISIONS);
        Self {
            node,
            question,
            answer: PhysicsTestMotionResult3D::new_gd(),
            lead: Cell::default(),
            is_scripted: Cell::default(),
            platform_layers: Cell::default(),
        }
    }

    pub fn set_velocity(&self, velocity: DVec3) {
        self.node.clone().set_velocity(to_godot(velocity));
    }

    /// Keeps `move_and_slide()` from taking it along with a floor, as a passenger is already, or undoes that.
    pub fn ignore_platforms(&self, ignores: bool) {
        let mut node = self.node.clone();
        if ignores && node.get_platform_floor_layers() != 0 {
            self.platform_layers.set(Some(node.get_platform_floor_layers()));
            node.set_platform_floor_layers(0);
        } else if !ignores && let Some(layers) = self.platform_layers.take() {
            node.set_platform_floor_layers(layers);
        }
    }

    /// Tries a move, and returns whether anything stops it. The answer says what.
    fn try_move(&self, from: Transform3D, way: Vector3, passed: &[u64]) -> bool {
        let mut question = self.question.clone();
        question.set_from(from);
        question.set_motion(way);
        question.set_margin(self.node.get_safe_margin());
        question.set_exclude_objects(&passed.iter().map(|id| *id as i64).collect());
        PhysicsServer3D::singleton()
            .body_test_motion_ex(self.node.get_rid(), &question)
            .result(&self.answer)
            .done()
    }
}

impl Body {
    /// Whether the game slides it along what is in its way.
    pub fn slides(&self) -> bool {
        self.character.is_some()
    }

    /// A [`Sweep`](vehicle_replica_core::model::Sweep) of a body that slides. `vehicle_with` knows the
    /// replicated bodies' ids.
    pub fn sweep(
        &self,
        from: &Pose,
        way: DVec3,
        passed: &[u64],
        vehicle_with: impl Fn(u64) -> Option<Handle>,
    ) -> Option<Hit> {
        let character = self.character.as_ref()?;
        let is_sane = Motion { pose: *from, ..Motion::default() }.is_sane()
            && way.length() < Motion::MAX_SPEED;
        if !(is_sane && character.try_move(self.scaled_transform_at(from), to_godot(way), passed)) {
            return None;
        }
        let answer = &character.answer;
        let normal =
            |index| to_core(answer.get_collision_normal_ex().collision_index(index).done());
        let index = (0..answer.get_collision_count())
            .min_by(|one, two| normal(*one).dot(way).total_cmp(&normal(*two).dot(way)))?;
        let other = answer.get_collider_id_ex().collision_index(index).done();
        Some(Hit {
            stop: from.position + to_core(answer.get_travel()),
            other,
            vehicle: vehicle_with(other),
            position: (self.origin)
                .to_core(answer.get_collision_point_ex().collision_index(index).done()),
            normal: normal(index),
            velocity: to_core(answer.get_collider_velocity_ex().collision_index(index).done()),
        })
    }

    /// The way down, if it slides and is falling for something to land on.
    pub fn fall(&self) -> Option<DVec3> {
        let node = &self.character.as_ref()?.node;
        let down = -node.get_up_direction();
        let lands =
            node.get_motion_mode() == MotionMode::GROUNDED && node.get_collision_mask() != 0;
        (lands && node.get_velocity().dot(down) > 0.0).then(|| to_core(down))
    }

    /// Puts it back at `pose`, with only its speed over the ground.
    pub fn undo_fall(&self, pose: &Pose) {
        self.set_pose(pose);
        if let Some(mut node) = self.character.as_ref().map(|it| it.node.clone()) {
            let velocity = node.get_velocity().slide(node.get_up_direction());
            node.set_velocity(velocity);
        }
    }

    /// Whether it slides, and is inside something that it collides with, as in a seat.
    pub fn is_embedded(&self) -> bool {
        self.character.as_ref().is_some_and(|character| {
            let place = self.node.get_global_transform();
            place.is_finite() && {
                character.try_move(place, Vector3::ZERO, &[]);
                character.answer.get_travel().length() > INSIDE
            }
        })
    }

    /// Has a replica without physics end this tick at `pose`. One that slides has this `velocity` over its
    /// floor. If its script moves it, that starts from the last pose as the real one's does, unless it must
    /// be there `at_once`.
    pub fn lead_to(&self, pose: &Pose, velocity: DVec3, at_once: bool) {
        let Some(character) = &self.character else { return self.set_pose(pose) };
        if at_once || !character.is_scripted.get() {
            self.set_pose(pose);
        }
        character.set_velocity(velocity);
        let start = self.node.get_transform();
        character.lead.set(Some(Lead { pose: *pose, velocity, start }));
    }

    /// After the game's scripts: undoes what they have done to such a replica.
    pub fn settle(&self) {
        let Some(character) = self.character.as_ref().filter(|_| self.is_in_world()) else {
            return;
        };
        let Some(Lead { pose, velocity, start }) = character.lead.take() else { return };
        let is_scripted = self.node.get_transform() != start;
        if character.is_scripted.replace(is_scripted) || is_scripted {
            self.set_pose(&pose);
        }
        character.set_velocity(velocity);
    }

    pub(super) fn pose_to_come(&self) -> Option<Pose> {
        Some(self.character.as_ref()?.lead.get()?.pose)
    }

    pub(super) fn forget_pose_to_come(&self) {
        if let Some(character) = &self.character {
            character.lead.take();
        }
    }
}
