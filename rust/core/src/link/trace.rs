//! One direction of a recorded internet connection, played in a loop.

use std::sync::Arc;

use super::line::Passage;

/// The bytes that may leave at each chance of a capacity trace.
const CHANCE_BYTES: f64 = 1500.0;
/// What IP, UDP and ENet add to each packet.
const HEADER_BYTES: f64 = 38.0;
/// The largest number in a trace, in milliseconds.
const MAX_MILLISECONDS: i32 = 60_000;
/// The most numbers in a trace: an hour, at one for each millisecond.
const MAX_NUMBERS: usize = 3_600_000;
/// What a delay trace has for a period in which all is lost.
const LOST: i32 = -1;

/// What a trace's numbers mean. Both are whole milliseconds between spaces or line breaks, so a
/// file does not tell which it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceFormat {
    /// The time from each chance to send 1,500 bytes to the next.
    Capacity,
    /// The length of a period, and then each period's one-way delay, or -1 where all is lost.
    Delay,
}

/// Why a text is no trace.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TraceError {
    /// A word that is no number, or out of range.
    #[error(
        "line {line} has {word:?}. Write only whole milliseconds from {least} to {MAX_MILLISECONDS}, with spaces or line breaks between them"
    )]
    BadNumber {
        /// Counted from 1.
        line: usize,
        /// Its first characters.
        word: String,
        /// The least number that the format allows.
        least: i32,
    },
    /// Fewer than two numbers.
    #[error("it has fewer than two numbers. Give a longer recording")]
    TooShort,
    /// More numbers than are kept.
    #[error("it has more than {MAX_NUMBERS} numbers. Give a shorter recording")]
    TooLong,
    /// A capacity trace of zeros.
    #[error("all its numbers are 0, so it takes no time. Give the milliseconds between chances")]
    NoTime,
    /// A capacity trace as Mahimahi itself writes it.
    #[error(
        "its numbers only rise, like times since the start. Give the difference from each to the next"
    )]
    Timestamps,
    /// A delay trace whose first number is no period.
    #[error("its first number is {0}. Begin with the length of a period, of 1 ms or more")]
    NoPeriod(i32),
    /// A delay trace that lets nothing through.
    #[error("every period is lost. Give a recording in which packets arrive")]
    AllLost,
}

/// One direction of a recorded connection. Clones share their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace(Content);

#[derive(Clone, Debug, PartialEq)]
enum Content {
    /// The time of each chance to send, in seconds. The last is the trace's length.
    Chances(Arc<[f64]>),
    /// What happens to a packet that is sent at the start of each period.
    Periods { length: f64, passages: Arc<[Passage]> },
}

impl Trace {
    /// Reads the text of a trace file.
    pub fn parse(format: TraceFormat, text: &str) -> Result<Self, TraceError> {
        let least = if format == TraceFormat::Delay { LOST } else { 0 };
        let numbers = read_numbers(text, least)?;
        match format {
            TraceFormat::Capacity => chances(&numbers),
            TraceFormat::Delay => periods(numbers[0], &numbers[1..]),
        }
        .map(Self)
    }

    /// Seconds until it repeats.
    pub(super) fn length(&self) -> f64 {
        match &self.0 {
            Content::Chances(times) => times[times.len() - 1],
            Content::Periods { length, passages } => length * passages.len() as f64,
        }
    }

    /// What happens to a packet of `size` bytes that enters `time` seconds into the trace.
    /// `used_bytes` is how much of the capacity since its start has been taken or has gone by.
    pub(super) fn pass(&self, time: f64, size: usize, used_bytes: &mut f64) -> Passage {
        match &self.0 {
            Content::Chances(times) => {
                let (length, count) = (self.length(), times.len() as f64);
                let gone_by = time.div_euclid(length) * count
                    + times.partition_point(|chance| *chance < time % length) as f64;
                *used_bytes = used_bytes.max(gone_by * CHANCE_BYTES) + size as f64 + HEADER_BYTES;
                let chance = (*used_bytes / CHANCE_BYTES).ceil() - 1.0;
                let leaves = chance.div_euclid(count) * length + times[(chance % count) as usize];
                Passage { wait: (leaves - time).max(0.0), is_lost: false }
            }
            Content::Periods { length, passages } => {
                let mut passage = passages[(time / length) as usize % passages.len()];
                if passage.is_lost {
                    passage.wait -= time % length;
                }
                passage
            }
        }
    }
}

/// At least two numbers.
fn read_numbers(text: &str, least: i32) -> Result<Vec<i32>, TraceError> {
    let mut numbers = Vec::new();
    for (index, line) in text.lines().enumerate() {
        for word in line.split_whitespace() {
            match word.parse() {
                Ok(number) if (least..=MAX_MILLISECONDS).contains(&number) => numbers.push(number),
                _ => {
                    let word = word.chars().take(20).collect();
                    return Err(TraceError::BadNumber { line: index + 1, word, least });
                }
            }
            if numbers.len() > MAX_NUMBERS {
                return Err(TraceError::TooLong);
            }
        }
    }
    if numbers.len() < 2 { Err(TraceError::TooShort) } else { Ok(numbers) }
}

fn chances(gaps: &[i32]) -> Result<Content, TraceError> {
    if gaps.iter().all(|gap| *gap == 0) {
        return Err(TraceError::NoTime);
    }
    // A few rising gaps may be meant, but no real line gets slower ten times and never faster.
    let rises = gaps.windows(2).filter(|pair| pair[0] < pair[1]).count();
    if gaps.is_sorted() && rises >= 10 {
        return Err(TraceError::Timestamps);
    }
    let mut milliseconds = 0.0;
    let times = gaps.iter().map(|gap| {
        milliseconds += f64::from(*gap);
        milliseconds / 1000.0
    });
    Ok(Content::Chances(times.collect()))
}

fn periods(period: i32, delays: &[i32]) -> Result<Content, TraceError> {
    if period < 1 {
        return Err(TraceError::NoPeriod(period));
    }
    let length = f64::from(period) / 1000.0;
    let first_kept = delays.iter().position(|delay| *delay != LOST).ok_or(TraceError::AllLost)?;
    // Backwards, since a lost period waits for the next. The first one follows the last.
    let mut wait = first_kept as f64 * length + f64::from(delays[first_kept]) / 1000.0;
    let mut passages = vec![Passage::default(); delays.len()];
    for (passage, delay) in passages.iter_mut().zip(delays).rev() {
        let is_lost = *delay == LOST;
        wait = if is_lost { wait + length } else { f64::from(*delay) / 1000.0 };
        *passage = Passage { wait, is_lost };
    }
    Ok(Content::Periods { length, passages: passages.into() })
}
