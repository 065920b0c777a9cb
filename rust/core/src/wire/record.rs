//! One vehicle's snapshot on the wire, as its difference from what the receiver expects.
//!
//! The receiver expects what follows from a *baseline*: an earlier snapshot that it has
//! acknowledged. A *whole* record has none, and is coded as the difference from all zeros.

use std::array::from_fn;
use std::io;

use bitstream_io::{BigEndian, BitRead, BitWrite, BitWriter};

use super::bits::{
    read_count, read_group, read_id, read_signed, write_count, write_group, write_id, write_signed,
};
use super::packet::stamp_of;
use super::quantised::{Milestones, POSITION_UNIT, Quantised, Rotation, TIME_UNIT, steps, vector};
use crate::model::{
    Activity, DropReason, Landing, MAX_VALUES, Pose, SharedTime, Snapshot, Values, VehicleId,
};

/// The most vehicles in a game.
pub const MAX_VEHICLES: usize = 1 << 14;
/// Where a vehicle's epoch wraps.
pub const EPOCH_PERIOD: u8 = 16;

/// The most milliseconds between a baseline and its record. So a baseline that the receiver has
/// lost stops nothing for longer than that.
const MAX_SPAN: i64 = 1023;
/// By their numbers on the wire. A guided body counts as held, and a further bit tells the two apart.
const ACTIVITIES: [Activity; 3] = [Activity::Resting, Activity::Moving, Activity::Held];
/// The orders of the codes for a snapshot's age, for how many values follow, and for each.
const AGE_ORDER: u32 = 4;
const COUNT_ORDER: u32 = 1;
const VALUE_ORDER: u32 = 0;

/// A snapshot and its values as they travel. All in it is within the limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The vehicle.
    pub id: VehicleId,
    /// The ledger's count of the vehicle's transfers and placements.
    pub epoch: u8,
    /// The snapshot.
    pub quantised: Quantised,
    /// What travels with it.
    pub values: Values,
    landing: Option<QuantisedLanding>,
}

/// An earlier record that both ends have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Baseline<'a> {
    /// Its snapshot.
    pub quantised: &'a Quantised,
    /// Its values.
    pub steps: &'a [i32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct QuantisedLanding {
    age: u16,
    position: [i32; 3],
    rotation: Rotation,
}

impl Record {
    /// None if the snapshot is beyond the limits.
    pub fn new(id: VehicleId, epoch: u8, snapshot: &Snapshot, values: &Values) -> Option<Self> {
        let landing = snapshot.landing.map(|Landing { age, origin }| QuantisedLanding {
            age: (age / TIME_UNIT) as u16,
            position: steps(origin.position.to_array(), POSITION_UNIT),
            rotation: Rotation::new(origin.rotation),
        });
        let quantised = Quantised::new(snapshot);
        snapshot.is_sane().then(|| Self { id, epoch, quantised, values: values.clone(), landing })
    }

    /// The snapshot, as precise as the wire has left it.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.restore();
        snapshot.motion.pose.rotation = snapshot.motion.pose.rotation.normalize();
        snapshot
    }

    /// The record as one for later records to build on.
    pub fn as_baseline(&self) -> Baseline<'_> {
        Baseline { quantised: &self.quantised, steps: self.values.steps() }
    }

    /// Appends the record to `bytes`, for a packet sent at `time`. It is whole unless the `baseline`
    /// is recent and has as many values. One that is weeks from that time is left out.
    pub fn encode(&self, baseline: Option<Baseline>, time: SharedTime, bytes: &mut Vec<u8>) {
        let baseline = baseline.filter(|baseline| {
            (1..=MAX_SPAN).contains(&self.quantised.time.saturating_sub(baseline.quantised.time))
                && baseline.steps.len() == self.values.steps().len()
        });
        let start = bytes.len();
        if self.write(baseline, time, &mut BitWriter::endian(&mut *bytes, BigEndian)).is_err() {
            bytes.truncate(start);
        }
    }

    /// Reads what follows the id, the epoch and the number of the activity. `find` gives the
    /// vehicle's baseline of a time. Unless the record is malformed, all of it is consumed.
    pub(super) fn read<'a>(
        bits: &mut impl BitRead,
        (id, epoch, activity): (VehicleId, u8, u8),
        sent: SharedTime,
        find: impl FnOnce(i64) -> Option<Baseline<'a>>,
    ) -> Result<Self, DropReason> {
        let mut activity = *ACTIVITIES.get(usize::from(activity)).ok_or(DropReason::Malformed)?;
        if activity.is_immovable() && bits.read_bit()? {
            activity = Activity::Guided;
        }
        let time = milliseconds(sent).saturating_sub(read_signed(bits, AGE_ORDER)?.into());
        let span = i64::from(bits.read::<10, u16>()?);
        let baseline = if span == 0 { None } else { find(time.saturating_sub(span)) };
        let base = baseline.map_or_else(Quantised::default, |baseline| *baseline.quantised);
        let quantised = Quantised {
            time,
            activity,
            milestones: base.milestones,
            tilt: base.tilt,
            ..Quantised::default()
        };
        let mut record = Self { id, epoch, quantised, values: Values::default(), landing: None };
        if bits.read_bit()? {
            record.read_milestones(bits)?;
        }
        read_motion(bits, &base, span, &mut record.quantised)?;
        if span == 0 {
            read_width(bits, &mut record.values)?;
        } else if let Some(baseline) = baseline {
            record.values.extend(baseline.steps.iter().copied());
        }
        let values_fit = read_values(bits, record.values.steps_mut())?;
        if span != 0 && baseline.is_none() {
            Err(DropReason::Incomplete)
        } else if !values_fit {
            Err(DropReason::Malformed)
        } else if !record.restore().is_sane() {
            Err(DropReason::OutOfRange)
        } else {
            Ok(record)
        }
    }

    fn restore(&self) -> Snapshot {
        let landing = self.landing.map(|QuantisedLanding { age, position, rotation }| Landing {
            age: f64::from(age) * TIME_UNIT,
            origin: Pose {
                position: vector(position, POSITION_UNIT),
                rotation: rotation.restore().normalize(),
            },
        });
        Snapshot { landing, ..self.quantised.restore() }
    }

    fn write(
        &self,
        baseline: Option<Baseline>,
        sent: SharedTime,
        bits: &mut impl BitWrite,
    ) -> io::Result<()> {
        let (now, zeros) = (&self.quantised, Quantised::default());
        let base = baseline.map_or(&zeros, |baseline| baseline.quantised);
        let span = baseline.map_or(0, |_| now.time - base.time);
        let age =
            milliseconds(sent).saturating_sub(now.time).try_into().map_err(io::Error::other)?;
        let activity = ACTIVITIES.iter().position(|it| {
            *it == now.activity || (it.is_immovable() && now.activity.is_immovable())
        });
        write_id(bits, self.id)?;
        bits.write::<4, u8>(self.epoch)?;
        bits.write::<2, u8>(activity.unwrap_or(0) as u8)?;
        if now.activity.is_immovable() {
            bits.write_bit(now.activity.is_moving())?;
        }
        write_signed(bits, AGE_ORDER, age)?;
        bits.write::<10, u16>(span as u16)?;
        let has_milestones = (now.milestones, now.tilt) != (base.milestones, base.tilt)
            || (baseline.is_none() && self.landing.is_some());
        bits.write_bit(has_milestones)?;
        if has_milestones {
            self.write_milestones(bits)?;
        }
        write_motion(bits, base, span, now)?;
        if baseline.is_none() {
            write_count(bits, COUNT_ORDER, self.values.steps().len() as u32)?;
        }
        write_values(bits, baseline.map_or(&[], |baseline| baseline.steps), self.values.steps())?;
        bits.byte_align()
    }

    fn write_milestones(&self, bits: &mut impl BitWrite) -> io::Result<()> {
        let Milestones { impacts, teleports, impulses, carrier } = self.quantised.milestones;
        bits.write::<4, u8>(impacts)?;
        bits.write::<4, u8>(teleports)?;
        write_count(bits, 0, impulses.into())?;
        bits.write_bit(carrier.is_some())?;
        carrier.into_iter().try_for_each(|carrier| write_id(bits, carrier))?;
        bits.write_bit(self.quantised.tilt != [0; 3])?;
        if self.quantised.tilt != [0; 3] {
            self.quantised.tilt.into_iter().try_for_each(|part| bits.write::<8, i8>(part))?;
        }
        bits.write_bit(self.landing.is_some())?;
        let Some(QuantisedLanding { age, position, rotation }) = self.landing else {
            return Ok(());
        };
        bits.write::<12, u16>(age)?;
        write_group(bits, &position)?;
        bits.write::<2, u8>(rotation.largest)?;
        write_group(bits, &rotation.others)
    }

    fn read_milestones(&mut self, bits: &mut impl BitRead) -> io::Result<()> {
        self.quantised.milestones = Milestones {
            impacts: bits.read::<4, u8>()?,
            teleports: bits.read::<4, u8>()?,
            impulses: read_count(bits, 0)?.try_into().map_err(io::Error::other)?,
            carrier: bits.read_bit()?.then(|| read_id(bits)).transpose()?,
        };
        self.quantised.tilt = match bits.read_bit()? {
            true => [bits.read::<8, i8>()?, bits.read::<8, i8>()?, bits.read::<8, i8>()?],
            false => [0; 3],
        };
        if bits.read_bit()? {
            self.landing = Some(QuantisedLanding {
                age: bits.read::<12, u16>()?,
                position: read_group(bits)?,
                rotation: Rotation { largest: bits.read::<2, u8>()?, others: read_group(bits)? },
            });
        }
        Ok(())
    }
}

fn milliseconds(packet: SharedTime) -> i64 {
    stamp_of(packet.0).div_euclid(10)
}

/// The accelerations come first, since they help to predict the velocity, and that the position.
fn write_motion(
    bits: &mut impl BitWrite,
    base: &Quantised,
    span: i64,
    now: &Quantised,
) -> io::Result<()> {
    if now.activity.is_moving() {
        write_miss(bits, now.acceleration, base.acceleration)?;
        write_miss(bits, now.spin, base.spin)?;
        write_miss(bits, now.velocity, base.velocity_at(now, span))?;
    }
    write_miss(bits, now.position, base.position_at(now, span))?;
    let has_new_largest = now.rotation.largest != base.rotation.largest;
    bits.write_bit(has_new_largest)?;
    if has_new_largest {
        bits.write::<2, u8>(now.rotation.largest)?;
    }
    write_miss(bits, now.rotation.others, base.rotation_at(now, span))
}

fn read_motion(
    bits: &mut impl BitRead,
    base: &Quantised,
    span: i64,
    now: &mut Quantised,
) -> io::Result<()> {
    if now.activity.is_moving() {
        now.acceleration = read_miss(bits, base.acceleration)?;
        now.spin = read_miss(bits, base.spin)?;
        now.velocity = read_miss(bits, base.velocity_at(now, span))?;
    }
    now.position = read_miss(bits, base.position_at(now, span))?;
    now.rotation.largest =
        if bits.read_bit()? { bits.read::<2, u8>()? } else { base.rotation.largest };
    now.rotation.others = read_miss(bits, base.rotation_at(now, span))?;
    Ok(())
}

fn write_miss<const N: usize>(
    bits: &mut impl BitWrite,
    actual: [i32; N],
    expected: [i32; N],
) -> io::Result<()> {
    write_group(bits, &from_fn::<_, N, _>(|index| actual[index].wrapping_sub(expected[index])))
}

fn read_miss<const N: usize>(bits: &mut impl BitRead, expected: [i32; N]) -> io::Result<[i32; N]> {
    let miss: [i32; N] = read_group(bits)?;
    Ok(from_fn(|index| expected[index].wrapping_add(miss[index])))
}

/// Reads how many values there are, and gives `values` a zero for each.
fn read_width(bits: &mut impl BitRead, values: &mut Values) -> Result<(), DropReason> {
    let count = read_count(bits, COUNT_ORDER)? as usize;
    if count > MAX_VALUES {
        return Err(DropReason::Malformed);
    }
    values.extend(std::iter::repeat_n(0, count));
    Ok(())
}

/// The changes from `base`, up to the last that is not zero.
fn write_values(bits: &mut impl BitWrite, base: &[i32], steps: &[i32]) -> io::Result<()> {
    let change = |index: usize| steps[index].wrapping_sub(base.get(index).copied().unwrap_or(0));
    let count = (0..steps.len()).rposition(|index| change(index) != 0).map_or(0, |last| last + 1);
    write_count(bits, COUNT_ORDER, count as u32)?;
    (0..count).try_for_each(|index| write_signed(bits, VALUE_ORDER, change(index)))
}

/// Adds the changes to `steps`, and returns whether there was a value for each.
fn read_values(bits: &mut impl BitRead, steps: &mut [i32]) -> io::Result<bool> {
    let count = read_count(bits, COUNT_ORDER)? as usize;
    for index in 0..count {
        let change = read_signed(bits, VALUE_ORDER)?;
        if let Some(value) = steps.get_mut(index) {
            *value = value.wrapping_add(change);
        }
    }
    Ok(count <= steps.len())
}
