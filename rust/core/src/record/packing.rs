//! Rows of whole numbers in few bytes, with nothing lost.
//!
//! A vehicle moves smoothly, so down each column the differences are small, or the differences of
//! those. They are what is compressed. This is the file format: a change needs a new kind of block.

use std::iter::Peekable;

use serde::{Deserialize, Serialize};

/// The most numbers in a block. However large they are, they fit.
const MAX_NUMBERS: usize = 8000;
const MAX_INFLATED_BYTES: usize = 60_000;
/// A block has a byte for every so many numbers, so that a small file cannot unpack into a huge one.
const MAX_NUMBERS_PER_BYTE: usize = 8;
/// The most times that differences are taken down a column.
const MAX_ORDER: u8 = 2;
const COMPRESSION_LEVEL: u8 = 6;

/// The content of a block of rows.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Packed<'a> {
    pub vehicle: u32,
    /// What the rows are; see [`super::rows`].
    pub table: u8,
    /// [`Columns`], deflated.
    pub bytes: &'a [u8],
}

/// Rows may differ in width. A column has a number for each row that reaches it.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Columns {
    /// Of each row.
    widths: Vec<u16>,
    /// For each column, how many times differences were taken.
    orders: Vec<u8>,
    /// Column by column.
    numbers: Vec<i64>,
}

/// Packs as many of `rows` as fit in a block.
pub(super) fn pack_some(rows: &mut Peekable<impl Iterator<Item = Vec<i64>>>) -> Vec<u8> {
    let (mut taken, mut count) = (Vec::new(), 0);
    while let Some(row) = rows.next_if(|row| count + row.len() <= MAX_NUMBERS) {
        count += row.len();
        taken.push(row);
    }
    let widths = taken.iter().map(|row| row.len() as u16).collect();
    let mut columns = Columns { widths, ..Columns::default() };
    while !taken.is_empty() {
        let index = columns.orders.len();
        let (order, numbers) = smallest_differences(taken.iter().map(|row| row[index]).collect());
        columns.orders.push(order);
        columns.numbers.extend(numbers);
        taken.retain(|row| row.len() > index + 1);
    }
    let plain = postcard::to_allocvec(&columns).unwrap_or_default();
    let mut bytes = miniz_oxide::deflate::compress_to_vec(&plain, COMPRESSION_LEVEL);
    bytes.resize(bytes.len().max(count.div_ceil(MAX_NUMBERS_PER_BYTE)), 0);
    bytes
}

/// The rows, none of them empty. None if `bytes` break the format or its limits.
pub(super) fn unpack(bytes: &[u8]) -> Option<Vec<Vec<i64>>> {
    let plain =
        miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, MAX_INFLATED_BYTES).ok()?;
    let Columns { widths, orders, mut numbers } = postcard::from_bytes(&plain).ok()?;
    let count = widths.iter().map(|width| u64::from(*width)).sum::<u64>();
    let limit = MAX_NUMBERS.min(bytes.len() * MAX_NUMBERS_PER_BYTE);
    if count != numbers.len() as u64 || numbers.len() > limit || widths.contains(&0) {
        return None;
    }
    let mut rows: Vec<_> = widths.iter().map(|width| Vec::with_capacity((*width).into())).collect();
    let (mut unfinished, mut rest): (Vec<_>, _) = ((0..rows.len()).collect(), &mut numbers[..]);
    let mut orders = orders.into_iter();
    while !unfinished.is_empty() {
        let column = rest.split_off_mut(..unfinished.len())?;
        for _ in 0..orders.next().filter(|order| *order <= MAX_ORDER)? {
            for index in 1..column.len() {
                column[index] = column[index].wrapping_add(column[index - 1]);
            }
        }
        for (row, number) in unfinished.iter().zip(column) {
            rows[*row].push(*number);
        }
        unfinished.retain(|row| rows[*row].len() < widths[*row].into());
    }
    Some(rows)
}

/// The order of differences that takes the fewest bits, and those differences.
fn smallest_differences(mut column: Vec<i64>) -> (u8, Vec<i64>) {
    let bits =
        |all: &[i64]| all.iter().map(|it| 64 - it.unsigned_abs().leading_zeros()).sum::<u32>();
    let mut best = (0, column.clone());
    for order in 1..=MAX_ORDER {
        for index in (1..column.len()).rev() {
            column[index] = column[index].wrapping_sub(column[index - 1]);
        }
        if bits(&column) < bits(&best.1) {
            best = (order, column.clone());
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn round_trip(rows: &[Vec<i64>]) -> Vec<Vec<i64>> {
        let (mut rest, mut back) = (rows.iter().cloned().peekable(), Vec::new());
        while rest.peek().is_some() {
            back.extend(unpack(&pack_some(&mut rest)).unwrap());
        }
        back
    }

    #[test]
    fn rows_that_compress_to_nearly_nothing_come_back() {
        let rows = vec![vec![7; 15]; 2000];
        assert_eq!(round_trip(&rows), rows);
    }

    #[test]
    fn a_block_with_too_many_numbers_for_its_size_is_refused() {
        let columns = Columns { widths: vec![2; 4000], orders: vec![0; 2], numbers: vec![0; 8000] };
        let plain = postcard::to_allocvec(&columns).unwrap();
        assert_eq!(unpack(&miniz_oxide::deflate::compress_to_vec(&plain, 9)), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn any_rows_come_back(
            rows in prop::collection::vec(prop::collection::vec(any::<i32>(), 1..60), 1..600)
        ) {
            let rows: Vec<Vec<_>> =
                rows.iter().map(|row| row.iter().map(|it| i64::from(*it)).collect()).collect();
            prop_assert_eq!(round_trip(&rows), rows);
        }
    }
}
