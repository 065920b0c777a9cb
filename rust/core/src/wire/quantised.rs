//! A snapshot in whole numbers, and what an earlier one says that a later one's will be.
//!
//! Sender and receiver must predict the very same numbers on any platform, so no float takes part.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DQuat, DVec3, I64Vec3, IVec3};

use crate::model::{Activity, ImpulseNumber, Motion, Pose, Snapshot, Twist, VehicleId, nearest};

/// In seconds.
pub(super) const TIME_UNIT: f64 = 0.001;
/// In metres, and the next three in metres and radians a second and a second squared.
pub(super) const POSITION_UNIT: f64 = 0.004;
const VELOCITY_UNIT: f64 = 0.02;
const SPIN_UNIT: f64 = 0.01;
const ACCELERATION_UNIT: f64 = 0.25;
/// About 2°.
const TILT_UNIT: f64 = 1.0 / 32.0;
/// No component of a quaternion but the largest is beyond this many steps.
const ROTATION_STEPS: i64 = 1023;
const ROTATION_SCALE: f64 = ROTATION_STEPS as f64 / FRAC_1_SQRT_2;
/// One radian, in the fixed-point arithmetic that turns a rotation.
const RADIAN: i64 = 1 << 14;

/// A snapshot as the wire has it, without its landing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quantised {
    /// In milliseconds of world time.
    pub time: i64,
    /// Whether the body moves. If not, its velocities and accelerations are zero.
    pub activity: Activity,
    /// What changes only now and then.
    pub milestones: Milestones,
    /// Its up, less the world's Y.
    pub(super) tilt: [i8; 3],
    pub(super) position: [i32; 3],
    pub(super) rotation: Rotation,
    pub(super) velocity: [i32; 3],
    pub(super) spin: [i32; 3],
    /// The fourth is that of yaw.
    pub(super) acceleration: [i32; 4],
}

/// The fields of a [`Snapshot`] with the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Milestones {
    /// The count of crashes.
    pub impacts: u8,
    /// The count of the authority's own teleports.
    pub teleports: u8,
    /// The number of the host's last impulse.
    pub impulses: ImpulseNumber,
    /// The vehicle that the motion is relative to.
    pub carrier: Option<VehicleId>,
}

/// A quaternion without its largest component, which is positive and follows from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rotation {
    pub largest: u8,
    pub others: [i32; 3],
}

impl Quantised {
    pub(super) fn new(snapshot: &Snapshot) -> Self {
        let Snapshot {
            motion: Motion { pose, velocity },
            impacts,
            teleports,
            impulses,
            carrier,
            ..
        } = *snapshot;
        let still = Self {
            time: (snapshot.time / TIME_UNIT).round() as i64,
            activity: snapshot.activity,
            milestones: Milestones { impacts, teleports, impulses, carrier },
            tilt: steps((snapshot.up - DVec3::Y).to_array(), TILT_UNIT).map(|part| part as i8),
            position: steps(pose.position.to_array(), POSITION_UNIT),
            rotation: Rotation::new(pose.rotation),
            ..Self::default()
        };
        if !snapshot.activity.is_moving() {
            return still;
        }
        let acceleration = snapshot.acceleration.extend(snapshot.yaw_acceleration);
        Self {
            velocity: steps(velocity.linear.to_array(), VELOCITY_UNIT),
            spin: steps(velocity.angular.to_array(), SPIN_UNIT),
            acceleration: steps(acceleration.to_array(), ACCELERATION_UNIT),
            ..still
        }
    }

    /// Its time in seconds.
    pub fn seconds(&self) -> f64 {
        self.time as f64 * TIME_UNIT
    }

    /// The snapshot, unchecked. Its rotation may not be of unit length.
    pub(super) fn restore(&self) -> Snapshot {
        let [x, y, z, yaw] = self.acceleration;
        let Milestones { impacts, teleports, impulses, carrier } = self.milestones;
        let position = vector(self.position, POSITION_UNIT);
        Snapshot {
            time: self.seconds(),
            motion: Motion {
                pose: Pose { position, rotation: self.rotation.restore() },
                velocity: Twist {
                    linear: vector(self.velocity, VELOCITY_UNIT),
                    angular: vector(self.spin, SPIN_UNIT),
                },
            },
            acceleration: vector([x, y, z], ACCELERATION_UNIT),
            up: (DVec3::Y + vector(self.tilt.map(i32::from), TILT_UNIT)).normalize_or(DVec3::Y),
            yaw_acceleration: f64::from(yaw) * ACCELERATION_UNIT,
            activity: self.activity,
            impacts,
            teleports,
            impulses,
            landing: None,
            carrier,
        }
    }

    /// The velocity that the mean of the two accelerations leads to, `span` milliseconds on.
    pub(super) fn velocity_at(&self, later: &Self, span: i64) -> [i32; 3] {
        from_fn(|axis| {
            let sum = i64::from(self.acceleration[axis]) + i64::from(later.acceleration[axis]);
            self.velocity[axis].wrapping_add(divide(sum * span, 160) as i32)
        })
    }

    /// The position that the cubic with both velocities and both accelerations leads to.
    pub(super) fn position_at(&self, later: &Self, span: i64) -> [i32; 3] {
        from_fn(|axis| {
            let sum = i64::from(self.velocity[axis]) + i64::from(later.velocity[axis]);
            let fall = i64::from(self.acceleration[axis]) - i64::from(later.acceleration[axis]);
            let travel = divide((sum * 480 + fall * span) * span, 192_000);
            self.position[axis].wrapping_add(travel as i32)
        })
    }

    /// The rotation that the mean of the two spins leads to, without the component that `later`
    /// leaves out.
    pub(super) fn rotation_at(&self, later: &Self, span: i64) -> [i32; 3] {
        let half_turn = I64Vec3::from_array(from_fn(|axis| {
            let sum = i64::from(self.spin[axis]) + i64::from(later.spin[axis]);
            divide(sum * span * RADIAN, 400_000).clamp(-RADIAN, RADIAN)
        }));
        // Two terms each of the series of the cosine and the sine.
        let square = divide(half_turn.length_squared(), RADIAN);
        let cosine = RADIAN - divide(square, 2);
        let sine = half_turn.map(|part| part - divide(part * square, 6 * RADIAN));
        let [x, y, z, w] = self.rotation.components();
        let axis = I64Vec3::new(x, y, z);
        let turned =
            (axis * cosine + sine * w + sine.cross(axis)).extend(w * cosine - sine.dot(axis));
        let largest = usize::from(later.rotation.largest);
        let sign = if turned[largest] < 0 { -1 } else { 1 };
        from_fn(|index| divide(turned[other(largest, index)] * sign, RADIAN) as i32)
    }
}

impl Rotation {
    pub fn new(rotation: DQuat) -> Self {
        let parts = rotation.normalize().to_array();
        let by_size = |one: &usize, two: &usize| parts[*one].abs().total_cmp(&parts[*two].abs());
        let largest = (0..4).max_by(by_size).unwrap_or(3);
        let scale = ROTATION_SCALE.copysign(parts[largest]);
        let others = from_fn(|index| nearest(parts[other(largest, index)] * scale));
        Self { largest: largest as u8, others }
    }

    /// Not of unit length if the three components are too large for that.
    pub fn restore(&self) -> DQuat {
        let (largest, mut parts) = (usize::from(self.largest), [0.0; 4]);
        for (index, steps) in self.others.into_iter().enumerate() {
            parts[other(largest, index)] = f64::from(steps) / ROTATION_SCALE;
        }
        parts[largest] = (1.0 - DQuat::from_array(parts).length_squared()).max(0.0).sqrt();
        DQuat::from_array(parts)
    }

    /// All four, in steps. It must have passed the check for unit length.
    fn components(&self) -> [i64; 4] {
        let (largest, mut parts) = (usize::from(self.largest), [0; 4]);
        for (index, steps) in self.others.into_iter().enumerate() {
            parts[other(largest, index)] = i64::from(steps);
        }
        let others: i64 = parts.iter().map(|part| part * part).sum();
        parts[largest] = (2 * ROTATION_STEPS * ROTATION_STEPS - others).max(0).isqrt();
        parts
    }
}

/// The place in a quaternion of the component that is number `index` among those sent.
fn other(largest: usize, index: usize) -> usize {
    index + usize::from(index >= largest)
}

/// To the nearest whole number, and halves upwards.
fn divide(number: i64, divisor: i64) -> i64 {
    (number + divisor / 2).div_euclid(divisor)
}

pub(super) fn steps<const N: usize>(values: [f64; N], unit: f64) -> [i32; N] {
    values.map(|value| nearest(value / unit))
}

pub(super) fn vector(steps: [i32; 3], unit: f64) -> DVec3 {
    IVec3::from_array(steps).as_dvec3() * unit
}
