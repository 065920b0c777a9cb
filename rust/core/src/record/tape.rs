//! Entries in the form of the file, in pages of one size that are used again.

use std::collections::VecDeque;

use super::entry::{Entry, Tick};
use crate::model::nearest;

/// A block lies within one page, and ends after this many seconds, so that damage costs little.
pub(super) const BLOCK_TIME: f64 = 1.0;
pub(super) const PAGE_BYTES: usize = 16_000;
/// The most that the entry takes which gives the time of those that follow.
const TIME_ENTRY_BYTES: usize = 11;

/// Blocks of entries, oldest first.
#[derive(Debug, Default)]
pub(super) struct Tape {
    pages: VecDeque<Page>,
    /// The time of the last entry.
    time: f64,
}

#[derive(Debug)]
pub(super) struct Page {
    bytes: Vec<u8>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    /// Its place in the file, among the blocks of all tapes.
    pub serial: u64,
    /// The time of its first entry.
    pub start: f64,
    /// Where it begins in its page.
    offset: usize,
}

impl Default for Page {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(PAGE_BYTES), blocks: Vec::new() }
    }
}

impl Tape {
    /// The memory that its entries take.
    pub fn bytes(&self) -> usize {
        self.pages.len() * PAGE_BYTES
    }

    /// Whether the last page can take `entry`.
    pub fn has_room_for(&self, entry: &[u8]) -> bool {
        let needed = TIME_ENTRY_BYTES + entry.len();
        self.pages.back().is_some_and(|page| page.bytes.len() + needed <= PAGE_BYTES)
    }

    /// Goes on in `page`, and forgets what that held.
    pub fn add_page(&mut self, mut page: Page) {
        page.bytes.clear();
        page.blocks.clear();
        self.pages.push_back(page);
    }

    /// A time that no entry of the oldest page is after.
    pub fn end_of_oldest_page(&self) -> Option<f64> {
        Some(self.pages.front()?.blocks.last()?.start + BLOCK_TIME)
    }

    pub fn take_oldest_page(&mut self) -> Option<Page> {
        self.pages.pop_front()
    }

    /// The serial of the block that an entry at `time` can still go into.
    pub fn open_block(&self, time: f64) -> Option<u64> {
        let block = self.pages.back()?.blocks.last()?;
        ((time - block.start).abs() < BLOCK_TIME).then_some(block.serial)
    }

    pub fn begin_block(&mut self, serial: u64, start: f64) {
        if let Some(page) = self.pages.back_mut() {
            page.blocks.push(Block { serial, start, offset: page.bytes.len() });
        }
    }

    /// Adds an encoded entry to the last block, whose page must have room for it.
    pub fn add(&mut self, entry: &[u8], tick: Tick) {
        let Some(Page { bytes, blocks }) = self.pages.back_mut() else { return };
        let Some(block) = blocks.last() else { return };
        if tick.time != self.time || block.offset == bytes.len() {
            let (at, step) = (nearest((tick.time - block.start) * 1e6), nearest(tick.step * 1e6));
            let time = Entry::Time { at, step: step as u32 };
            if let Ok(time) = postcard::to_slice(&time, &mut [0; TIME_ENTRY_BYTES]) {
                bytes.extend_from_slice(time);
            }
            self.time = tick.time;
        }
        bytes.extend_from_slice(entry);
    }

    /// The blocks that may have entries from `time` on, each with its entries.
    pub fn blocks_since(&self, time: f64) -> impl Iterator<Item = (Block, &[u8])> {
        let blocks = self.pages.iter().flat_map(|page| {
            let ends = page.blocks.iter().skip(1).map(|next| next.offset).chain([page.bytes.len()]);
            page.blocks
                .iter()
                .zip(ends)
                .map(|(block, end)| (*block, &page.bytes[block.offset..end]))
        });
        blocks.filter(move |(block, _)| block.start + BLOCK_TIME >= time)
    }
}
