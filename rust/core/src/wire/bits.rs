//! Whole numbers in as few bits as their size needs.

use std::io;

use bitstream_io::{BitRead, BitWrite};

/// The eight vehicles of a race get the shortest ids.
const ID_ORDER: u32 = 3;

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
    if width == 0 {
        Ok(())
    } else {
        values.iter().try_for_each(|value| bits.write_var(width, *value))
    }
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
    if width > 0 {
        for value in values {
            *value = bits.read_var(width)?;
        }
    }
    Ok(())
}

/// An exponential Golomb code: a number below 2^`order` takes `order` + 1 bits, and each doubling
/// from there two more.
pub(super) fn write_count(bits: &mut impl BitWrite, order: u32, count: u32) -> io::Result<()> {
    let shifted = u64::from(count) + (1 << order);
    let width = shifted.ilog2();
    bits.write_var(width - order + 1, 1_u64)?;
    if width == 0 { Ok(()) } else { bits.write_var(width, shifted ^ (1 << width)) }
}

pub(super) fn read_count(bits: &mut impl BitRead, order: u32) -> io::Result<u32> {
    let width = bits.read_unary::<1>()? + order;
    let low = if width == 0 { 0 } else { bits.read_var::<u32>(width)? };
    let count = (1 << width) + u64::from(low) - (1 << order);
    count.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
}

/// 0, -1, 1, -2 and so on, as the counts 0, 1, 2, 3.
pub(super) fn write_signed(bits: &mut impl BitWrite, order: u32, value: i32) -> io::Result<()> {
    write_count(bits, order, ((value << 1) ^ (value >> 31)) as u32)
}

pub(super) fn read_signed(bits: &mut impl BitRead, order: u32) -> io::Result<i32> {
    read_count(bits, order).map(|count| (count >> 1) as i32 ^ -((count & 1) as i32))
}

pub(super) fn write_id(bits: &mut impl BitWrite, id: u16) -> io::Result<()> {
    write_count(bits, ID_ORDER, id.into())
}

pub(super) fn read_id(bits: &mut impl BitRead) -> io::Result<u16> {
    read_count(bits, ID_ORDER)?.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
}
