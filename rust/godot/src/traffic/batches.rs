//! Drawing the distant cars: one `MultiMesh` for each kind.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

use super::model::Model;

const NUMBERS: usize = 12;
/// Frames between looks at a berth that is not drawn, and at most between those at one that is.
const UNSEEN_FRAMES: u32 = 12;
const FAR_FRAMES: u32 = 8;

struct Batch {
    node: Gd<MultiMeshInstance3D>,
    mesh: Gd<MultiMesh>,
    buffer: PackedFloat32Array,
    filled: Vec<f32>,
}

struct Berth {
    batch: usize,
    drawn: Option<[f32; NUMBERS]>,
    /// Frames until it is looked at again.
    wait: u32,
}

#[derive(Default)]
pub struct Batches {
    batches: Vec<Batch>,
    berths: Vec<Berth>,
}

impl Batches {
    /// `kinds` has each berth's index in `models`.
    pub fn new(
        parent: &mut Gd<Node>,
        models: &[Model],
        kinds: impl Iterator<Item = usize>,
    ) -> Self {
        let berths: Vec<_> = kinds.map(|batch| Berth { batch, drawn: None, wait: 0 }).collect();
        let batch = |(index, model): (usize, &Model)| {
            let count = berths.iter().filter(|berth| berth.batch == index).count();
            let (mut node, mut mesh) = (MultiMeshInstance3D::new_alloc(), MultiMesh::new_gd());
            mesh.set_transform_format(TransformFormat::TRANSFORM_3D);
            mesh.set_mesh(&model.mesh());
            mesh.set_instance_count(count as i32);
            mesh.set_visible_instance_count(0);
            node.set_multimesh(&mesh);
            node.set_as_top_level(true);
            node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            parent.add_child_ex(&node).internal(InternalMode::FRONT).done();
            let buffer = crate::packed::collect(std::iter::repeat_n(0.0, count * NUMBERS));
            Batch { node, mesh, buffer, filled: Vec::new() }
        };
        Self { batches: models.iter().enumerate().map(batch).collect(), berths }
    }

    /// Has a berth looked at in the next frame.
    pub fn touch(&mut self, berth: u32) {
        self.berths.get_mut(berth as usize).into_iter().for_each(|berth| berth.wait = 0);
    }

    /// `look` gives a berth's car, if it is to be drawn, with its distance as a multiple of that
    /// within which it moves in every frame.
    pub fn draw(&mut self, mut look: impl FnMut(u32) -> Option<(Transform3D, f64)>) {
        self.batches.iter_mut().for_each(|batch| batch.filled.clear());
        for (index, berth) in (0..).zip(&mut self.berths) {
            if berth.wait == 0 {
                let car = look(index);
                // The index spreads the waits, so that they do not all end in one frame.
                berth.wait = car.map_or(UNSEEN_FRAMES - index % 4, |it| {
                    (it.1 as u32).saturating_add(1).min(FAR_FRAMES)
                });
                berth.drawn = car.map(|(transform, _)| numbers(&transform));
            }
            berth.wait -= 1;
            if let Some(drawn) = &berth.drawn {
                self.batches[berth.batch].filled.extend_from_slice(drawn);
            }
        }
        for Batch { mesh, buffer, filled, .. } in &mut self.batches {
            if !filled.is_empty() {
                buffer.as_mut_slice()[..filled.len()].copy_from_slice(filled);
                mesh.set_buffer(&*buffer);
            }
            mesh.set_visible_instance_count((filled.len() / NUMBERS) as i32);
        }
    }

    pub fn free(self) {
        for mut batch in self.batches.into_iter().filter(|batch| batch.node.is_instance_valid()) {
            batch.node.hide();
            batch.node.queue_free();
        }
    }
}

fn numbers(transform: &Transform3D) -> [f32; NUMBERS] {
    let origin = transform.origin.to_array();
    std::array::from_fn(|at| match at % 4 {
        3 => origin[at / 4],
        column => transform.basis.rows[at / 4].to_array()[column],
    })
}
