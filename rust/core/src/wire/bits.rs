//! Numbers, vectors and rotations in as few bits as their size needs.

use std::f64::consts::FRAC_1_SQRT_2;
use std::io;

use bitstream_io::{BitRead, BitWrite};
use glam::DQuat;

const ROTATION_BITS: u32 = 11;
const ROTATION_SCALE: f64 = ((1 << (ROTATION_BITS - 1)) - 1) as f64 / FRAC_1_SQRT_2;

/// The width, then each value in that many bits of two's complement. Width 0 is all zeros. The
/// width takes four bits, and from 15 up five more.
pub(super) fn write_group(bits: &mut impl BitWrite, values: &[i32]) -> io::Result<()> {
    let width =
        |value: &i32| if *value == 0 { 0 } else { 33 - (value ^ (value >> 31)).leading_zeros() };
    let width = values.iter().map(width).max().unwrap_or(0);
    bits.write::<4, u32>(width.min(15))?;
    if width >= 15 {
        bits.write::<5, u32>(width - 15)?;
    }
    values.iter().filter(|_| width > 0).try_for_each(|value| bits.write_var(width, *value))
}

pub(super) fn read_group<const N: usize>(bits: &mut impl BitRead) -> io::Result<[i32; N]> {
    let mut values = [0; N];
    read_list(bits, &mut values).map(|()| values)
}

/// Reads a group into `values`, which are all zero.
pub(super) fn read_list(bits: &mut impl BitRead, values: &mut [i32]) -> io::Result<()> {
    let mut width = bits.read::<4, u32>()?;
    if width == 15 {
        width += bits.read::<5, u32>()?;
    }
    for value in values.iter_mut().filter(|_| width > 0) {
        *value = bits.read_var(width)?;
    }
    Ok(())
}

pub(super) fn write_scaled<const N: usize>(
    bits: &mut impl BitWrite,
    values: [f64; N],
    unit: f64,
) -> io::Result<()> {
    write_group(bits, &values.map(|value| (value / unit).round() as i32))
}

pub(super) fn read_scaled<const N: usize>(
    bits: &mut impl BitRead,
    unit: f64,
) -> io::Result<[f64; N]> {
    Ok(read_group(bits)?.map(|steps| f64::from(steps) * unit))
}

pub(super) fn write_id(bits: &mut impl BitWrite, id: u16) -> io::Result<()> {
    let long = id >= 1 << 6;
    bits.write_bit(long)?;
    bits.write_var(if long { 14 } else { 6 }, id)
}

pub(super) fn read_id(bits: &mut impl BitRead) -> io::Result<u16> {
    if bits.read_bit()? { bits.read::<14, u16>() } else { bits.read::<6, u16>() }
}

/// The index of the largest component, then the other three with the sign that makes it positive.
pub(super) fn write_rotation(bits: &mut impl BitWrite, rotation: DQuat) -> io::Result<()> {
    let parts = rotation.normalize().to_array();
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(3);
    bits.write::<2, u8>(largest as u8)?;
    let scale = ROTATION_SCALE.copysign(parts[largest]);
    (0..4).filter(|index| *index != largest).try_for_each(|index| {
        bits.write::<ROTATION_BITS, i32>((parts[index] * scale).round() as i32)
    })
}

/// Not a unit quaternion if the three components are too large for one.
pub(super) fn read_rotation(bits: &mut impl BitRead) -> io::Result<DQuat> {
    let largest = usize::from(bits.read::<2, u8>()?);
    let mut parts = [0.0; 4];
    for index in (0..4).filter(|index| *index != largest) {
        parts[index] = f64::from(bits.read::<ROTATION_BITS, i32>()?) / ROTATION_SCALE;
    }
    parts[largest] = (1.0 - DQuat::from_array(parts).length_squared()).max(0.0).sqrt();
    Ok(DQuat::from_array(parts))
}
