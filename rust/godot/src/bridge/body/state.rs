//! Reading and steering a body through its physics state, which alone is up to date in a callback.

use godot::classes::{PhysicsDirectBodyState3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Contact, Ground, Motion, Obstruction, Reading, Steering, Twist};

use super::Body;
use crate::bridge::Origin;
use crate::bridge::convert::{to_core, to_godot};
use crate::bridge::direct::{Live, StateCalls};

/// The centre of mass has not moved if it is within this many metres of where it was.
const CENTRE_NOISE: f64 = 0.002;

type State = Gd<PhysicsDirectBodyState3D>;

impl Body {
    /// Lends `work` the physics state in a callback's `argument`. That is the same object in every
    /// tick, and to check its class costs as much as to read it, so it is kept.
    pub fn with_state(&self, argument: &Variant, work: impl FnOnce(&mut State)) {
        let Some(rigid) = &self.rigid else { return };
        let id = argument.object_id_unchecked();
        let known = rigid.state.take().filter(|state| Some(state.instance_id_unchecked()) == id);
        if let Some(mut state) = known.or_else(|| argument.try_to().ok()) {
            work(&mut state);
            rigid.state.set(Some(state));
        }
    }

    /// Reads `state`, using `contacts` for memory. `is_vehicle` knows the replicated bodies' ids.
    /// Gravity is read afresh only for a replica, and the mass only when there are contacts.
    pub fn read<'a>(
        &self,
        state: &State,
        contacts: &'a mut Vec<Contact>,
        is_replica: bool,
        is_vehicle: impl Fn(u64) -> bool,
    ) -> Reading<'a> {
        contacts.clear();
        contacts.extend(
            (0..live(state).get_contact_count() as i32)
                .map(|index| contact(state, index, &self.origin, &is_vehicle)),
        );
        // Jolt's threads report them in any order, and a seeded test must repeat.
        contacts.sort_unstable_by_key(|it| (it.other, it.position.to_array().map(f64::to_bits)));
        let rigid = self.rigid.as_ref();
        Reading {
            motion: self.read_motion(state),
            centre_of_mass: self.centre(),
            is_asleep: false,
            gravity: match rigid.and_then(|it| it.gravity.get()) {
                Some(gravity) if !is_replica => gravity,
                _ => self.read_gravity(state),
            },
            ground: Ground::Unknown,
            barrier: None,
            is_over_void: false,
            mass: match rigid.and_then(|it| it.mass.get()) {
                Some(mass) if contacts.is_empty() => mass,
                _ => self.read_mass(state),
            },
            contacts,
        }
    }

    pub fn read_motion(&self, state: &State) -> Motion {
        if self.centre.get().is_none() {
            self.read_centre(state);
        }
        Motion { pose: self.pose_at(&live(state).get_transform()), velocity: velocity(state) }
    }

    pub fn is_asleep(state: &State) -> bool {
        live(state).is_sleeping()
    }

    fn read_gravity(&self, state: &State) -> DVec3 {
        let gravity = to_core(live(state).get_total_gravity());
        if let Some(rigid) = &self.rigid {
            rigid.gravity.set(Some(gravity));
        }
        gravity
    }

    fn read_mass(&self, state: &State) -> f64 {
        let mass = f64::from(state.get_inverse_mass()).recip();
        if let Some(rigid) = &self.rigid {
            rigid.mass.set(Some(mass));
        }
        mass
    }

    /// Looks at the centre of mass again, and has the next reading look at gravity and mass. Jolt works the
    /// centre out from the pose, which may be NaN.
    pub fn read_centre(&self, state: &State) {
        if let Some(rigid) = &self.rigid {
            rigid.gravity.set(None);
            rigid.mass.set(None);
        }
        let centre = to_core(state.get_center_of_mass_local());
        if centre.is_finite()
            && self.centre.get().is_none_or(|old| old.distance(centre) > CENTRE_NOISE)
        {
            self.centre.set(Some(centre));
        }
    }

    pub fn set_velocity(&self, state: &mut State, velocity: Twist) {
        set_velocity(state, velocity);
    }

    pub fn steer(&self, state: &mut State, steering: Steering) {
        if let Steering::Shift(motion) | Steering::Jump(motion) = steering
            && motion.is_sane()
        {
            live(state).set_transform(self.transform_at(&motion.pose));
            set_velocity(state, motion.velocity);
        }
    }
}

fn live(state: &State) -> Live<'_, PhysicsDirectBodyState3D> {
    // SAFETY: a state lives as long as its body. It is used only right after the engine has passed or
    // given it, or after a check that game code has left that body in the world.
    unsafe { Live::vouch(state) }
}

fn velocity(state: &State) -> Twist {
    Twist {
        linear: to_core(live(state).get_linear_velocity()),
        angular: to_core(live(state).get_angular_velocity()),
    }
}

fn set_velocity(state: &mut State, velocity: Twist) {
    if velocity.is_within(Motion::MAX_SPEED, Motion::MAX_SPIN) {
        live(state).set_linear_velocity(to_godot(velocity.linear));
        live(state).set_angular_velocity(to_godot(velocity.angular));
    }
}

fn contact(
    state: &State,
    index: i32,
    origin: &Origin,
    is_vehicle: impl Fn(u64) -> bool,
) -> Contact {
    let other = state.get_contact_collider_id(index);
    let dynamic = InstanceId::try_from_i64(other as i64)
        .and_then(|id| Gd::<RigidBody3D>::try_from_instance_id(id).ok())
        .filter(|rigid| !rigid.is_freeze_enabled());
    let normal = to_core(state.get_contact_local_normal(index));
    let approach = state.get_contact_collider_velocity_at_position(index)
        - state.get_contact_local_velocity_at_position(index);
    Contact {
        other,
        kind: match dynamic {
            None => Obstruction::Fixed,
            Some(_) if is_vehicle(other) => Obstruction::Vehicle,
            Some(rigid) => Obstruction::Loose { mass: rigid.get_mass().into() },
        },
        position: origin.to_core(state.get_contact_local_position(index)),
        normal,
        closing_speed: to_core(approach).dot(normal),
    }
}
