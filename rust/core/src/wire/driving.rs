//! The records between the driver and the server of a vehicle that the server simulates.

use std::io;

use arrayvec::ArrayVec;
use bitstream_io::{BigEndian, BitRead, BitWrite, BitWriter};
use glam::DVec3;

use super::bits::{read_group, read_list, write_group, write_id};
use super::packet::STAMP_UNIT;
use crate::model::{
    ControlRun, Controls, DriverReport, DropReason, MAX_CONTROLS, MAX_RUN, SharedTime, State,
    Timing, VehicleId,
};

/// Stands where a snapshot has its activity.
pub(super) const MARK: u8 = 3;
const STEP_UNIT: f64 = 2e-5;
const MILLISECOND: f64 = 1e-3;

/// A record that is no snapshot.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a box would be an allocation for each packet")]
pub enum Driving {
    /// From the driver.
    Controls(ControlRun),
    /// From the server.
    Report(DriverReport),
}

impl Driving {
    /// Appends the record for vehicle `id` to `bytes`, for a packet sent at `time`. One whose times
    /// are seconds away from that is left out.
    pub fn encode(&self, id: VehicleId, time: SharedTime, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        if self.write(id, time.0, &mut BitWriter::endian(&mut *bytes, BigEndian)).is_err() {
            bytes.truncate(start);
        }
    }

    /// Reads what follows the vehicle's id, the `kind` and the [`MARK`].
    pub(super) fn read(bits: &mut impl BitRead, kind: u8, time: f64) -> Result<Self, DropReason> {
        match kind {
            0 => read_controls(bits, time).map(Self::Controls),
            1 => read_report(bits, time).map(Self::Report),
            _ => Err(DropReason::Malformed),
        }
    }

    fn write(&self, id: u16, time: f64, bits: &mut impl BitWrite) -> io::Result<()> {
        write_id(bits, id)?;
        bits.write::<4, u8>(matches!(self, Self::Report(_)).into())?;
        bits.write::<2, u8>(MARK)?;
        match self {
            Self::Controls(run) => write_controls(bits, run, time)?,
            Self::Report(report) => write_report(bits, report, time)?,
        }
        bits.byte_align()
    }
}

fn write_time(bits: &mut impl BitWrite, time: f64, packet: f64) -> io::Result<()> {
    bits.write::<16, i32>(((time - packet) / STAMP_UNIT).round() as i32)
}

fn read_time(bits: &mut impl BitRead, packet: f64) -> io::Result<f64> {
    Ok(packet + f64::from(bits.read::<16, i32>()?) * STAMP_UNIT)
}

fn write_controls(bits: &mut impl BitWrite, run: &ControlRun, time: f64) -> io::Result<()> {
    let first = run.samples.first().ok_or(io::ErrorKind::InvalidInput)?;
    write_time(bits, run.time, time)?;
    bits.write::<14, u32>(((run.step / STEP_UNIT).round() as u32).max(1))?;
    bits.write::<5, u8>(run.samples.len() as u8 - 1)?;
    bits.write::<6, u8>(first.len() as u8)?;
    for (index, value) in first.iter().enumerate() {
        let at = |sample: &Controls| sample.get(index).copied().unwrap_or(0);
        let changes = run.samples.windows(2).map(|pair| at(&pair[1]).wrapping_sub(at(&pair[0])));
        write_group(bits, &[*value])?;
        write_group(bits, &changes.collect::<ArrayVec<_, MAX_RUN>>())?;
    }
    Ok(())
}

fn read_controls(bits: &mut impl BitRead, packet: f64) -> Result<ControlRun, DropReason> {
    let (time, step) = (read_time(bits, packet)?, f64::from(bits.read::<14, u16>()?) * STEP_UNIT);
    let (length, width) = (usize::from(bits.read::<5, u8>()?) + 1, bits.read::<6, u8>()?);
    if usize::from(width) > MAX_CONTROLS || step == 0.0 {
        return Err(DropReason::Malformed);
    }
    let mut samples: ArrayVec<_, MAX_RUN> = (0..length).map(|_| Controls::new()).collect();
    for _ in 0..width {
        let ([mut value], mut changes) = (read_group(bits)?, [0; MAX_RUN]);
        read_list(bits, &mut changes[1..length])?;
        for (sample, change) in samples.iter_mut().zip(changes) {
            value = value.wrapping_add(change);
            sample.push(value);
        }
    }
    Ok(ControlRun { time, step, samples })
}

fn write_report(bits: &mut impl BitWrite, report: &DriverReport, time: f64) -> io::Result<()> {
    let Timing { delay, copies } = report.timing.unwrap_or(Timing { delay: 0.0, copies: 0 });
    bits.write::<3, u8>(copies)?;
    bits.write::<10, u16>(((delay / MILLISECOND).round() as u16).min(1023))?;
    bits.write_bit(report.gap.is_some())?;
    report.gap.iter().try_for_each(|gap| write_time(bits, *gap, time))?;
    let Some((when, state)) = &report.state else { return bits.write::<6, u8>(0) };
    let (position, numbers) = state.numbers();
    bits.write::<6, u8>(numbers.len() as u8)?;
    write_time(bits, *when, time)?;
    position.to_array().into_iter().try_for_each(|part| bits.write::<64, u64>(part.to_bits()))?;
    numbers.iter().try_for_each(|number| bits.write::<32, u32>(number.to_bits()))
}

fn read_report(bits: &mut impl BitRead, packet: f64) -> Result<DriverReport, DropReason> {
    let (copies, delay) = (bits.read::<3, u8>()?, f64::from(bits.read::<10, u16>()?) * MILLISECOND);
    let mut report = DriverReport {
        timing: (copies > 0).then_some(Timing { delay, copies }),
        ..DriverReport::default()
    };
    report.gap = bits.read_bit()?.then(|| read_time(bits, packet)).transpose()?;
    let count = bits.read::<6, u8>()?;
    if count > 0 {
        let time = read_time(bits, packet)?;
        let mut part = || bits.read::<64, u64>().map(f64::from_bits);
        let position = DVec3::new(part()?, part()?, part()?);
        let numbers = (0..count).map(|_| bits.read::<32, u32>().map(f32::from_bits));
        let numbers = numbers.collect::<io::Result<ArrayVec<_, 64>>>()?;
        report.state =
            Some((time, State::from_numbers(position, numbers).ok_or(DropReason::OutOfRange)?));
    }
    Ok(report)
}
