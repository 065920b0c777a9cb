//! The nodes that show one vehicle's trajectory.

use godot::classes::base_material_3d::{BillboardMode, CullMode, Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::label_3d::DrawFlags;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ArrayMesh, Label3D, MeshInstance3D, StandardMaterial3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::record::Sketch;

use crate::bridge::Origin;
use crate::bridge::convert::to_godot;

const CALM: Color = Color::from_rgb(1.0, 1.0, 1.0);
const HANDED_OVER: Color = Color::from_rgb(1.0, 0.6, 0.1);

/// From the bottom layer to the top.
pub struct Materials {
    path: Gd<StandardMaterial3D>,
    ghost: Gd<StandardMaterial3D>,
    extrapolation: Gd<StandardMaterial3D>,
    snapshot: Gd<StandardMaterial3D>,
}

impl Materials {
    pub fn new() -> Self {
        Self {
            path: material(Color::from_rgb(0.1, 0.9, 0.2), 1, None),
            ghost: material(Color::from_rgba(1.0, 1.0, 1.0, 0.9), 2, None),
            extrapolation: material(Color::from_rgb(0.1, 0.35, 1.0), 3, Some(3.0)),
            snapshot: material(Color::from_rgb(1.0, 0.1, 0.1), 4, Some(7.0)),
        }
    }
}

/// Drawn over everything, since a trajectory runs through the middle of its vehicle.
fn material(colour: Color, layer: i32, point_size: Option<f32>) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(colour);
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_transparency(Transparency::ALPHA);
    material.set_cull_mode(CullMode::DISABLED);
    material.set_render_priority(layer);
    material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
    material.set_flag(Flags::DISABLE_FOG, true);
    material.set_flag(Flags::USE_POINT_SIZE, point_size.is_some());
    material.set_point_size(point_size.unwrap_or(1.0));
    material
}

/// Internal children of the replica, so that they are in its world and never in a saved scene.
pub struct Drawing {
    node: Gd<MeshInstance3D>,
    mesh: Gd<ArrayMesh>,
    label: Gd<Label3D>,
}

impl Drawing {
    pub fn new(mut replica: Gd<Node>) -> Self {
        let (mut node, mut label) = (MeshInstance3D::new_alloc(), Label3D::new_alloc());
        let mesh = ArrayMesh::new_gd();
        node.set_name("Trajectory");
        node.set_mesh(&mesh);
        node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        label.set_billboard_mode(BillboardMode::ENABLED);
        label.set_draw_flag(DrawFlags::DISABLE_DEPTH_TEST, true);
        label.set_draw_flag(DrawFlags::FIXED_SIZE, true);
        label.set_pixel_size(0.0012);
        // Clear of a name tag, which games put at about the same height.
        label.set_offset(Vector2::new(0.0, 50.0));
        label.set_render_priority(6);
        label.set_outline_render_priority(5);
        node.add_child(&label);
        replica.add_child_ex(&node).internal(InternalMode::BACK).done();
        Self { node, mesh, label }
    }

    pub fn show(&mut self, sketch: &Sketch, origin: &Origin, materials: &Materials) {
        if !self.node.is_instance_valid() {
            return;
        }
        self.node.set_position(origin.to_godot(sketch.origin));
        self.mesh.clear_surfaces();
        self.add(PrimitiveType::TRIANGLE_STRIP, &sketch.ribbon, &materials.path);
        // From afar or edge on, the ribbon is thinner than a pixel.
        self.add(PrimitiveType::LINE_STRIP, &sketch.path, &materials.path);
        self.add(PrimitiveType::LINES, &sketch.ghost, &materials.ghost);
        self.add(PrimitiveType::POINTS, &sketch.extrapolations, &materials.extrapolation);
        self.add(PrimitiveType::POINTS, &sketch.snapshots, &materials.snapshot);
        let text = sketch.weight.map(|weight| format!("hand-over {:.0}%", weight * 100.0));
        self.label.set_text(&text.unwrap_or_default());
        self.label.set_modulate(CALM.lerp(HANDED_OVER, sketch.weight.unwrap_or(0.0)));
        self.label.set_position(Vector3::UP * sketch.headroom as real);
    }

    fn add(&mut self, kind: PrimitiveType, points: &[DVec3], material: &Gd<StandardMaterial3D>) {
        if points.len() < if kind == PrimitiveType::POINTS { 1 } else { 4 } {
            return;
        }
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        let vertices = crate::packed::collect(points.iter().copied().map(to_godot));
        arrays.set(ArrayType::VERTEX.to_index(), &vertices.to_variant());
        self.mesh.add_surface_from_arrays(kind, &arrays);
        let surface = self.mesh.get_surface_count() - 1;
        self.mesh.surface_set_material(surface, material);
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.node.queue_free();
        }
    }
}
