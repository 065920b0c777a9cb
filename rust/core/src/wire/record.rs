//! One vehicle's snapshot on the wire, without what the receiver is known to have.

use std::io;

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};
use glam::DVec3;

use super::bits::{
    read_group, read_id, read_rotation, read_scaled, write_group, write_id, write_rotation,
    write_scaled,
};
use super::{DropReason, unwrap_near};
use crate::motion::Pose;
use crate::snapshot::{Activity, Landing, Snapshot};
use crate::values::{MAX_VALUES, Values};

/// The most vehicles in a game.
pub const MAX_VEHICLES: usize = 1 << 14;
/// Where a vehicle's epoch wraps.
pub const EPOCH_PERIOD: u8 = 16;
/// How far along each axis a vehicle may have gone, in metres, since a position that the receiver
/// has, for the low bits of its position to be enough.
pub const NEAR_TRAVEL: DVec3 = DVec3::new(100.0, 25.0, 100.0);

const TIME_UNIT: f64 = 0.001;
const POSITION_UNIT: f64 = 0.004;
const NEAR_BITS: [u32; 3] = [16, 14, 16];
const VELOCITY_UNIT: f64 = 0.02;
const SPIN_UNIT: f64 = 0.01;
const ACCELERATION_UNIT: f64 = 0.25;

/// What a record holds besides the time, the rotation and, if the body moves, its velocities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sections {
    /// All of the position, the counters, the carrier, and the values with their layout. A whole
    /// record needs no earlier one.
    pub whole: bool,
    /// In any other record: bit `n` includes value `n`.
    pub values: u128,
}

impl Sections {
    /// Everything.
    pub const WHOLE: Self = Self { whole: true, values: u128::MAX };
}

/// A snapshot with the vehicle that it is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// The vehicle's number in the ledger.
    pub id: u16,
    /// The ledger's count of the vehicle's transfers and placements.
    pub epoch: u8,
    /// The state.
    pub snapshot: Snapshot,
}

impl Record {
    /// Appends the record to `bytes`, for a packet sent at `time`, unless it is beyond the limits.
    pub fn encode(
        &self,
        sections: Sections,
        time: f64,
        bytes: &mut Vec<u8>,
    ) -> Result<(), DropReason> {
        let start = bytes.len();
        let mut bits = BitWriter::endian(&mut *bytes, BigEndian);
        if self.snapshot.is_sane() && self.write(sections, time, &mut bits).is_ok() {
            return Ok(());
        }
        bytes.truncate(start);
        Err(DropReason::OutOfRange)
    }

    /// Reads a record off the front of `bytes`, from a packet sent at `time`. `latest` gives a
    /// vehicle's newest snapshot in an epoch. Unless it is malformed, the whole record is consumed.
    pub fn decode<'a>(
        bytes: &mut &[u8],
        time: f64,
        latest: impl FnOnce(u16, u8) -> Option<&'a Snapshot>,
    ) -> Result<Self, DropReason> {
        let bits = &mut BitReader::endian(bytes, BigEndian);
        let (id, epoch, whole) = (read_id(bits)?, bits.read::<4, u8>()?, bits.read_bit()?);
        let base = latest(id, epoch).filter(|_| !whole);
        let mut snapshot = base.copied().unwrap_or_default();
        snapshot.landing = None;
        snapshot.activity = match bits.read::<2, u8>()? {
            0 => Activity::Resting,
            1 => Activity::Moving,
            2 => Activity::Held,
            _ => return Err(DropReason::Malformed),
        };
        let (low, width) = if bits.read_bit()? {
            (bits.read::<16, u16>()?, 16)
        } else {
            (bits.read::<8, u16>()?, 8)
        };
        snapshot.time =
            unwrap_near(low.into(), f64::from(1 << width), time / TIME_UNIT - 96.0) * TIME_UNIT;
        read_motion(bits, whole, &mut snapshot)?;
        let values_fit = if whole {
            read_rest(bits, &mut snapshot).map(|()| true)?
        } else {
            read_changes(bits, &mut snapshot.values)?
        };
        if !whole && (base.is_none() || !values_fit) {
            return Err(DropReason::Incomplete);
        } else if !snapshot.is_sane() {
            return Err(DropReason::OutOfRange);
        }
        snapshot.motion.pose.rotation = snapshot.motion.pose.rotation.normalize();
        Ok(Self { id, epoch, snapshot })
    }

    fn write(&self, sections: Sections, time: f64, bits: &mut impl BitWrite) -> io::Result<()> {
        let snapshot = &self.snapshot;
        write_id(bits, self.id)?;
        bits.write::<4, u8>(self.epoch)?;
        bits.write_bit(sections.whole)?;
        bits.write::<2, u8>(match snapshot.activity {
            Activity::Resting => 0,
            Activity::Moving => 1,
            Activity::Held => 2,
        })?;
        let recent = (-0.03..0.22).contains(&(time - snapshot.time));
        let width = if recent { 8 } else { 16 };
        bits.write_bit(!recent)?;
        write_low_bits(bits, width, snapshot.time / TIME_UNIT)?;
        write_motion(bits, sections.whole, snapshot)?;
        if sections.whole {
            write_rest(bits, snapshot)?;
        } else {
            write_changes(bits, sections.values, snapshot.values.steps())?;
        }
        bits.byte_align()
    }
}

fn write_low_bits(bits: &mut impl BitWrite, width: u32, steps: f64) -> io::Result<()> {
    bits.write_var(width, (steps.round() as i64 as u32) & ((1 << width) - 1))
}

fn write_motion(bits: &mut impl BitWrite, whole: bool, snapshot: &Snapshot) -> io::Result<()> {
    let (pose, velocity) = (snapshot.motion.pose, snapshot.motion.velocity);
    if whole {
        write_scaled(bits, [pose.position.x, pose.position.z], POSITION_UNIT)?;
        write_scaled(bits, [pose.position.y], POSITION_UNIT)?;
    } else {
        (0..3).try_for_each(|axis| {
            write_low_bits(bits, NEAR_BITS[axis], pose.position[axis] / POSITION_UNIT)
        })?;
    }
    write_rotation(bits, pose.rotation)?;
    if snapshot.activity == Activity::Moving {
        write_scaled(bits, [velocity.linear.x, velocity.linear.z], VELOCITY_UNIT)?;
        write_scaled(bits, [velocity.linear.y], VELOCITY_UNIT)?;
        write_scaled(bits, velocity.angular.to_array(), SPIN_UNIT)?;
        write_scaled(
            bits,
            snapshot.acceleration.extend(snapshot.yaw_acceleration).to_array(),
            ACCELERATION_UNIT,
        )?;
    }
    Ok(())
}

/// `snapshot` comes in with the position that the low bits are near.
fn read_motion(bits: &mut impl BitRead, whole: bool, snapshot: &mut Snapshot) -> io::Result<()> {
    let position = &mut snapshot.motion.pose.position;
    if whole {
        [position.x, position.z] = read_scaled(bits, POSITION_UNIT)?;
        [position.y] = read_scaled(bits, POSITION_UNIT)?;
    } else {
        for (axis, width) in NEAR_BITS.into_iter().enumerate() {
            let low = bits.read_var::<u32>(width)?.into();
            position[axis] =
                unwrap_near(low, f64::from(1 << width), position[axis] / POSITION_UNIT)
                    * POSITION_UNIT;
        }
    }
    snapshot.motion.pose.rotation = read_rotation(bits)?;
    let (velocity, mut acceleration) = (&mut snapshot.motion.velocity, [0.0; 4]);
    *velocity = Default::default();
    if snapshot.activity == Activity::Moving {
        [velocity.linear.x, velocity.linear.z] = read_scaled(bits, VELOCITY_UNIT)?;
        [velocity.linear.y] = read_scaled(bits, VELOCITY_UNIT)?;
        velocity.angular = read_scaled::<3>(bits, SPIN_UNIT)?.into();
        acceleration = read_scaled(bits, ACCELERATION_UNIT)?;
    }
    (snapshot.acceleration, snapshot.yaw_acceleration) =
        (DVec3::from_slice(&acceleration), acceleration[3]);
    Ok(())
}

fn write_rest(bits: &mut impl BitWrite, snapshot: &Snapshot) -> io::Result<()> {
    bits.write::<4, u8>(snapshot.impacts)?;
    bits.write::<4, u8>(snapshot.teleports)?;
    bits.write_bit(snapshot.landing.is_some())?;
    if let Some(Landing { age, origin }) = snapshot.landing {
        bits.write::<12, u16>((age / TIME_UNIT) as u16)?;
        write_scaled(bits, origin.position.to_array(), POSITION_UNIT)?;
        write_rotation(bits, origin.rotation)?;
    }
    bits.write_bit(snapshot.carrier.is_some())?;
    snapshot.carrier.iter().try_for_each(|carrier| write_id(bits, *carrier))?;
    let steps = snapshot.values.steps();
    bits.write::<7, u8>(steps.len() as u8)?;
    if !steps.is_empty() {
        bits.write::<16, u16>(snapshot.values.layout)?;
    }
    steps.iter().try_for_each(|value| write_group(bits, &[*value]))
}

fn read_rest(bits: &mut impl BitRead, snapshot: &mut Snapshot) -> Result<(), DropReason> {
    (snapshot.impacts, snapshot.teleports) = (bits.read::<4, u8>()?, bits.read::<4, u8>()?);
    if bits.read_bit()? {
        let age = f64::from(bits.read::<12, u16>()?) * TIME_UNIT;
        let position = read_scaled::<3>(bits, POSITION_UNIT)?.into();
        snapshot.landing = Some(Landing {
            age,
            origin: Pose { position, rotation: read_rotation(bits)?.normalize() },
        });
    }
    snapshot.carrier = bits.read_bit()?.then(|| read_id(bits)).transpose()?;
    let count = usize::from(bits.read::<7, u8>()?);
    if count > MAX_VALUES {
        return Err(DropReason::Malformed);
    } else if count > 0 {
        snapshot.values = Values::new(bits.read::<16, u16>()?);
    }
    for _ in 0..count {
        snapshot.values.push(read_group::<1>(bits)?[0]);
    }
    Ok(())
}

/// For each changed value, the number of unchanged ones before it in unary, ended by a 1, and then
/// the value. Each begins with a 1, and a 0 ends the list.
fn write_changes(bits: &mut impl BitWrite, changed: u128, steps: &[i32]) -> io::Result<()> {
    let mut next = 0;
    for (index, value) in steps.iter().enumerate().filter(|(index, _)| changed >> index & 1 == 1) {
        bits.write_bit(true)?;
        bits.write_unary::<1>((index - next) as u32)?;
        write_group(bits, &[*value])?;
        next = index + 1;
    }
    bits.write_bit(false)
}

/// Returns whether each change was to a value that exists.
fn read_changes(bits: &mut impl BitRead, values: &mut Values) -> io::Result<bool> {
    let (mut next, mut fit) = (0, true);
    while bits.read_bit()? {
        let index = next + bits.read_unary::<1>()? as usize;
        let [value] = read_group(bits)?;
        fit &= values.steps_mut().get_mut(index).map(|slot| *slot = value).is_some();
        next = index + 1;
    }
    Ok(fit)
}
