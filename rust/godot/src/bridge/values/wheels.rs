//! Reading a `VehicleWheel3D`, and `WheelState`.

use godot::classes::VehicleWheel3D;
use godot::prelude::*;
use vehicle_replica_core::model::Wheel;

use crate::bridge::direct::{Live, SpatialCalls, WheelCalls};

/// The engine overwrites a wheel's position, and keeps no record that can be read of where it hung.
const MOUNT_META: &str = "_vehicle_replica_mount";

/// What one wheel shows, from [method VehicleReplica.get_wheel]. It is a copy of one moment.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct WheelState {
    /// Radians a second, positive when rolling forward. It is 0 for a wheel that the brake has
    /// locked, and above the ground's speed in a burn-out.
    #[var]
    spin: f64,
    /// From 0, gripping, to 1, sliding freely.
    #[var]
    skid: f64,
    /// Whether it touches the ground.
    #[var]
    in_contact: bool,
    /// Metres from the spring's rest length, positive when compressed.
    #[var]
    suspension_travel: f64,
}

impl WheelState {
    pub fn create(Wheel { spin, skid, in_contact, suspension_travel }: Wheel) -> Gd<Self> {
        Gd::from_object(Self { spin, skid, in_contact, suspension_travel })
    }

    /// Notes where the wheels of `body` hang, before the engine has moved them.
    pub fn note_mounts(body: &Gd<Node3D>) {
        WheelNode::find(body);
    }
}

pub struct WheelNode {
    node: Gd<VehicleWheel3D>,
    /// Where it hangs from the body.
    mount: Vector3,
}

impl WheelNode {
    /// The wheels of `body`, in tree order.
    pub fn find(body: &Gd<Node3D>) -> Vec<Self> {
        let wheels = body
            .get_children()
            .iter_shared()
            .filter_map(|child| child.try_cast::<VehicleWheel3D>().ok())
            .collect::<Vec<_>>();
        wheels
            .into_iter()
            .map(|mut node| {
                let mut mount = node.get_position();
                if node.has_meta(MOUNT_META) {
                    mount = node.get_meta(MOUNT_META).try_to().unwrap_or_default();
                } else if !crate::editor::is_running() {
                    node.set_meta(MOUNT_META, &mount.to_variant());
                }
                Self { mount, node }
            })
            .collect()
    }

    pub fn is_gone(&self) -> bool {
        !self.node.is_instance_valid()
    }

    /// Puts it where the engine would, on a body that has no physics. It has rolled by `angle`.
    pub fn show(&self, wheel: &Wheel, angle: f64) {
        if self.is_gone() {
            return;
        }
        let mut node = self.node.clone();
        let length = node.get_suspension_rest_length() - wheel.suspension_travel as f32;
        let position = Vector3 { y: self.mount.y - length, ..node.get_position() };
        let turn = Vector3::new(angle as real, node.get_steering(), 0.0);
        node.set_transform(Transform3D::new(Basis::from_euler(EulerOrder::YXZ, turn), position));
    }

    /// Puts it back under its mount, if the engine has drawn it anywhere else.
    pub fn hang(&self) {
        let (mut node, mount) = (self.node.clone(), self.mount);
        let (rest, travel) = (node.get_suspension_rest_length(), node.get_suspension_travel());
        let length = mount.y - node.get_position().y;
        let length = if (rest - travel..=rest).contains(&length) { length } else { rest };
        node.set_position(Vector3 { y: mount.y - length, ..mount });
    }

    pub fn read(&self, standing: bool) -> Wheel {
        let Some(node) = Live::new(&self.node) else { return Wheel::default() };
        let length = self.mount.y - node.get_position().y;
        let wheel = Wheel {
            spin: node.get_rpm() * std::f64::consts::TAU / 60.0,
            skid: (1.0 - node.get_skidinfo()).clamp(0.0, 1.0),
            in_contact: node.is_in_contact(),
            suspension_travel: node.get_suspension_rest_length() - f64::from(length),
        };
        if wheel.skid == 0.0 && !standing {
            return wheel;
        }
        let engine_force = self.node.get_engine_force().into();
        let wheel = wheel.with_slip(engine_force, self.node.get_brake().into());
        if standing { wheel.standing(engine_force) } else { wheel }
    }
}
