//! The kinds of connection that players have, as seeded patterns in time.
//!
//! A pattern is cut into rounds of a fixed length, and each round draws its own numbers. So what a
//! line does at some time depends on its seed alone, and not on the traffic.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A peer's way to the internet. The numbers are those of `SimulatedLink`'s constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Line {
    /// Adds nothing.
    #[default]
    Wired = 0,
    /// About every 4 s the radio scans for other networks, and holds both ways for 100 to 300 ms.
    Wifi = 1,
    /// Each way has a queue of up to 60 ms that keeps changing. About every 10 s both are held for
    /// 0.7 to 1.3 s.
    Mobile = 2,
    /// Downloads and uploads take turns, one every 12 s. Each fills the queue of its own direction
    /// to 250 to 350 ms, and lasts 5 to 8 s.
    Congested = 3,
    /// Adds 10 to 50 ms each way. Every 15 s that changes, and all is lost for 50 to 150 ms.
    Satellite = 4,
}

/// A direction on a peer's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    /// From the peer.
    Up,
    /// To the peer.
    Down,
}

/// What a line does to one packet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Passage {
    /// Seconds until it comes out. For a lost one, until it would if it were sent when the loss ends.
    pub wait: f64,
    pub is_lost: bool,
}

impl Line {
    /// Every line, in the order of their numbers.
    pub const ALL: [Self; 5] =
        [Self::Wired, Self::Wifi, Self::Mobile, Self::Congested, Self::Satellite];

    /// The line that has `number`, if any.
    pub fn from_number(number: i64) -> Option<Self> {
        Self::ALL.into_iter().find(|line| *line as i64 == number)
    }

    /// The line that has `name`, if any.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|line| line.name() == name)
    }

    /// What command lines and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wired => "wired",
            Self::Wifi => "wifi",
            Self::Mobile => "mobile",
            Self::Congested => "congested",
            Self::Satellite => "satellite",
        }
    }

    /// What happens to a packet that enters `time` seconds into the pattern.
    pub(super) fn pass(self, way: Way, time: f64, seed: u64) -> Passage {
        let wait = match self {
            Self::Wired => 0.0,
            Self::Wifi => wifi_scan(time, seed),
            Self::Mobile => {
                let gap = mobile_gap(time, seed);
                gap + mobile_queue(way, time + gap, seed)
            }
            Self::Congested => transfer_queue(way, time, seed),
            Self::Satellite => return satellite(time, seed),
        };
        Passage { wait, is_lost: false }
    }
}

/// A generator of its own for each `stream` of a `seed`.
pub(super) fn random_stream(seed: u64, stream: u64) -> Pcg64Mcg {
    let scrambled: u64 = Pcg64Mcg::seed_from_u64(seed).random();
    Pcg64Mcg::seed_from_u64(scrambled ^ stream)
}

/// The round of a pattern that some time falls in.
struct Round {
    number: u64,
    /// Seconds since it began.
    elapsed: f64,
    random: Pcg64Mcg,
}

impl Round {
    fn at(time: f64, length: f64, seed: u64) -> Self {
        let number = (time / length) as u64;
        Self { number, elapsed: time % length, random: random_stream(seed, number) }
    }

    /// What is left of a hold that begins at `start`, or 0 outside it.
    fn rest_of_hold(&self, start: f64, length: f64) -> f64 {
        if self.elapsed < start { 0.0 } else { (start + length - self.elapsed).max(0.0) }
    }
}

fn wifi_scan(time: f64, seed: u64) -> f64 {
    let mut round = Round::at(time, 4.0, seed);
    let start = round.random.random_range(1.0..3.0);
    let length = round.random.random_range(0.1..0.3);
    round.rest_of_hold(start, length)
}

fn mobile_gap(time: f64, seed: u64) -> f64 {
    let mut round = Round::at(time, 10.0, seed);
    let start = round.random.random_range(2.0..8.0);
    let length = round.random.random_range(0.7..1.3);
    round.rest_of_hold(start, length)
}

/// It moves evenly from one drawn depth to the next, and is more often short than long.
fn mobile_queue(way: Way, time: f64, seed: u64) -> f64 {
    const STEP: f64 = 0.25;
    const DEEPEST: f64 = 0.06;
    let seed = seed.wrapping_add(1 + way as u64);
    let depth = |step: f64| DEEPEST * random_stream(seed, step as u64).random::<f64>().powi(2);
    let steps = time / STEP;
    let (last, next) = (depth(steps), depth(steps + 1.0));
    last + (next - last) * steps.fract()
}

/// The queue fills in a second, and drains in as long as it is deep.
fn transfer_queue(way: Way, time: f64, seed: u64) -> f64 {
    let mut round = Round::at(time, 12.0, seed);
    let busy_way = if (round.number ^ seed).is_multiple_of(2) { Way::Down } else { Way::Up };
    if way != busy_way {
        return 0.0;
    }
    let start = round.random.random_range(1.0..3.5);
    let end = start + round.random.random_range(5.0..8.0);
    let depth = round.random.random_range(0.25..0.35);
    let filled = depth * (round.elapsed - start).min(1.0);
    let drained = (round.elapsed - end).max(0.0);
    (filled - drained).max(0.0)
}

/// Each round is one satellite's pass. The line begins part of the way through the first.
fn satellite(time: f64, seed: u64) -> Passage {
    let head_start = random_stream(seed, u64::MAX).random_range(1.0..13.0);
    let mut round = Round::at(time + head_start, 15.0, seed);
    let delay = round.random.random_range(0.01..0.05);
    let change_over = round.random.random_range(0.05..0.15);
    let rest = round.rest_of_hold(0.0, change_over);
    Passage { wait: rest + delay, is_lost: rest > 0.0 }
}
