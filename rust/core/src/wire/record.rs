//! One vehicle's snapshot on the wire. It does not depend on the packet around it, so the host
//! encodes it once for all receivers.

use std::io;

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};
use glam::DVec3;

use super::bits::{
    read_group, read_rotation, read_vector, write_group, write_rotation, write_vector,
};
use super::{DropReason, unwrap_near};
use crate::controls::MAX_CONTROLS;
use crate::snapshot::{Activity, Snapshot};

/// The most vehicles in a game.
pub const MAX_VEHICLES: usize = 1 << 14;
/// Where a vehicle's epoch wraps.
pub const EPOCH_PERIOD: u8 = 16;

const TIME_UNIT: f64 = 0.001;
const POSITION_UNIT: f64 = 0.001;
const VELOCITY_UNIT: f64 = 0.005;
const SPIN_UNIT: f64 = 0.002;
const ACCELERATION_UNIT: f64 = 0.05;

const MOVING: u8 = 1;
const HELD: u8 = 2;
const CONTROLS: u8 = 4;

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
    /// Appends the record to `bytes`, unless it is beyond the limits.
    pub fn encode(&self, bytes: &mut Vec<u8>) -> Result<(), DropReason> {
        let start = bytes.len();
        if self.snapshot.is_sane()
            && self.write(&mut BitWriter::endian(&mut *bytes, BigEndian)).is_ok()
        {
            return Ok(());
        }
        bytes.truncate(start);
        Err(DropReason::OutOfRange)
    }

    /// Reads a record off the front of `bytes`. Its time is taken to be the one nearest to `near`.
    pub fn decode(bytes: &mut &[u8], near: f64) -> Result<Self, DropReason> {
        let bits = &mut BitReader::endian(bytes, BigEndian);
        let id = if bits.read_bit()? { bits.read::<14, u16>()? } else { bits.read::<6, u16>()? };
        let epoch = bits.read::<4, u8>()?;
        let mut snapshot = Snapshot { teleports: bits.read::<4, u8>()?, ..Snapshot::default() };
        let sections = bits.read::<6, u8>()?;
        snapshot.activity = match sections & !CONTROLS {
            0 => Activity::Resting,
            MOVING => Activity::Moving,
            HELD => Activity::Held,
            _ => return Err(DropReason::Malformed),
        };
        snapshot.impacts = bits.read::<4, u8>()?;
        snapshot.time =
            unwrap_near(bits.read::<16, u16>()?.into(), 65536.0, near / TIME_UNIT) * TIME_UNIT;
        snapshot.motion.pose.position = read_vector(bits, POSITION_UNIT)?;
        snapshot.motion.pose.rotation = read_rotation(bits)?;
        if sections & MOVING != 0 {
            snapshot.motion.velocity.linear = read_vector(bits, VELOCITY_UNIT)?;
            snapshot.motion.velocity.angular = read_vector(bits, SPIN_UNIT)?;
            let [x, y, z, yaw] =
                read_group(bits)?.map(|steps| f64::from(steps) * ACCELERATION_UNIT);
            (snapshot.acceleration, snapshot.yaw_acceleration) = (DVec3::new(x, y, z), yaw);
        }
        if sections & CONTROLS != 0 {
            const { assert!(MAX_CONTROLS == 1 << 4) };
            snapshot.controls = (0..=bits.read::<4, u8>()?)
                .map(|_| read_group(bits).map(|[value]| value))
                .collect::<io::Result<_>>()?;
        }
        if !snapshot.is_sane() {
            return Err(DropReason::OutOfRange);
        }
        snapshot.motion.pose.rotation = snapshot.motion.pose.rotation.normalize();
        Ok(Self { id, epoch, snapshot })
    }

    fn write(&self, bits: &mut impl BitWrite) -> io::Result<()> {
        let Snapshot { motion, controls, .. } = &self.snapshot;
        let controls = controls.steps();
        let activity = match self.snapshot.activity {
            Activity::Resting => 0,
            Activity::Moving => MOVING,
            Activity::Held => HELD,
        };
        let long_id = self.id >= 1 << 6;
        bits.write_bit(long_id)?;
        bits.write_var(if long_id { 14 } else { 6 }, self.id)?;
        bits.write::<4, u8>(self.epoch)?;
        bits.write::<4, u8>(self.snapshot.teleports)?;
        bits.write::<6, u8>(activity | if controls.is_empty() { 0 } else { CONTROLS })?;
        bits.write::<4, u8>(self.snapshot.impacts)?;
        bits.write::<16, u16>((self.snapshot.time / TIME_UNIT).round() as i64 as u16)?;
        write_vector(bits, motion.pose.position, POSITION_UNIT)?;
        write_rotation(bits, motion.pose.rotation)?;
        if activity == MOVING {
            write_vector(bits, motion.velocity.linear, VELOCITY_UNIT)?;
            write_vector(bits, motion.velocity.angular, SPIN_UNIT)?;
            let acceleration = self.snapshot.acceleration.extend(self.snapshot.yaw_acceleration);
            write_group(bits, &(acceleration / ACCELERATION_UNIT).round().as_ivec4().to_array())?;
        }
        if !controls.is_empty() {
            bits.write::<4, u8>(controls.len() as u8 - 1)?;
            controls.iter().try_for_each(|value| write_group(bits, &[*value]))?;
        }
        bits.byte_align()
    }
}
