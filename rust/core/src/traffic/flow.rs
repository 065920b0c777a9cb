//! Where every distant car is at any time.

use super::timetable::{self, BEAT, Schedule};
use super::{Route, scramble};
use crate::model::Motion;

/// The most cars that a flow has room for.
pub const MAX_CARS: usize = 100_000;
/// The most that all lanes may measure together, in metres.
const MAX_LENGTH: f64 = 1e6;
/// A car gains or loses time, and is on time again, within about this many seconds.
const SWAY_TIME: f64 = 12.0;
/// The most that this changes its speed by, as a share.
const SWAY: f64 = 0.15;
/// The steepest slope of the bump that it follows.
const BUMP_SLOPE: f64 = 3.08;
const MICROSECONDS_A_BEAT: i64 = 50_000;

/// One lane's settings.
#[derive(Clone, Debug)]
pub struct Lane {
    /// Its line and its speed.
    pub route: Route,
    /// Cars a kilometre.
    pub density: f64,
    /// How many kinds of car it has.
    pub kinds: usize,
    /// Of the longest, in metres.
    pub car_length: f64,
    /// Of the widest.
    pub car_width: f64,
}

impl Lane {
    /// The highest density that it has room for, with no crossing.
    pub fn capacity(&self) -> f64 {
        timetable::capacity(self)
    }
}

/// Why there is no flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its lanes are over 1,000 km together, or have over {MAX_CARS} cars. Use fewer")]
pub struct FlowError;

/// Names a car on every peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CarId {
    /// Its place in the pattern, which always has the same lane and kind.
    pub berth: u32,
    /// On a lane with ends: how many cars have had that berth before.
    pub trip: u32,
}

/// A car at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Car {
    /// What tells it from every other car.
    pub id: CarId,
    /// How far along its lane, in metres.
    pub distance: f64,
    /// Of the point of the lane under its middle, facing +Z.
    pub motion: Motion,
}

#[derive(Clone, Copy, Debug)]
struct Berth {
    lane: usize,
    kind: usize,
    /// When it first sets out, and how often, in microseconds.
    departure: i64,
    period: i64,
    /// How many seconds it may be early or late.
    play: f64,
}

/// All lanes with their timetables.
#[derive(Debug, Default)]
pub struct Flow {
    seed: u64,
    lanes: Vec<(Lane, Schedule)>,
    berths: Vec<Berth>,
    digest: u64,
}

impl Flow {
    /// The order of the lanes matters.
    pub fn new(mut lanes: Vec<Lane>, seed: u64) -> Result<Self, FlowError> {
        if lanes.iter().map(|lane| lane.route.length()).sum::<f64>() > MAX_LENGTH {
            return Err(FlowError);
        }
        let schedules = timetable::plan(&mut lanes, seed);
        let mut flow =
            Self { seed, lanes: lanes.into_iter().zip(schedules).collect(), ..Self::default() };
        for index in 0..flow.lanes.len() {
            flow.add_berths(index)?;
        }
        Ok(flow)
    }

    /// The same on two peers only if their cars are.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// How many berths there are.
    pub fn berths(&self) -> u32 {
        self.berths.len() as u32
    }

    /// A berth's lane and kind of car, by their indices.
    pub fn kind(&self, berth: u32) -> Option<(usize, usize)> {
        self.berths.get(berth as usize).map(|berth| (berth.lane, berth.kind))
    }

    /// A berth's lane.
    pub fn lane(&self, berth: u32) -> Option<&Lane> {
        Some(&self.lanes[self.kind(berth)?.0].0)
    }

    /// For each lane, the share of its density that its bends and crossings leave room for.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.lanes.iter().map(|(lane, schedule)| match schedule.departures.is_empty() {
            true => f64::from(lane.density == 0.0),
            false => (65536.0 / schedule.fill as f64).min(1.0),
        })
    }

    /// The car that has `berth` at shared `time`, if any.
    pub fn at(&self, berth: u32, time: f64) -> Option<Car> {
        let place = self.berths.get(berth as usize)?;
        let (lane, schedule) = &self.lanes[place.lane];
        let since = ((time * 1e6).round() as i64).saturating_sub(place.departure);
        let (round, under_way) = (since.div_euclid(place.period), since.rem_euclid(place.period));
        let (luck, under_way) =
            (scramble(&[self.seed, berth.into(), round as u64]), under_way as f64 / 1e6);
        let is_loop = lane.route.is_loop();
        if !is_loop && (luck & 0xffff >= schedule.fill || under_way >= lane.route.duration()) {
            return None;
        }
        let (gained, pace) = sway(&schedule.open, under_way, place.play, luck);
        let (distance, speed) = lane.route.progress(under_way + gained);
        let id = CarId { berth, trip: if is_loop { 0 } else { (round + 1) as u32 } };
        Some(Car { id, distance, motion: lane.route.motion(distance, speed * pace) })
    }

    /// Car `id` at `time`, unless it has reached the end of its lane.
    pub fn car(&self, id: CarId, time: f64) -> Option<Car> {
        self.at(id.berth, time).filter(|car| car.id == id)
    }

    fn add_berths(&mut self, index: usize) -> Result<(), FlowError> {
        let (lane, schedule) = &self.lanes[index];
        let patterns = lane.route.duration() / (f64::from(schedule.cycle) * BEAT);
        let patterns = if lane.route.is_loop() { patterns.round() } else { patterns.ceil() } as i64;
        let cycle = i64::from(schedule.cycle) * MICROSECONDS_A_BEAT;
        // A loop's cars stay for good. They are left out evenly, so that a short one has its share.
        let mut owed = 0x8000 + scramble(&[self.seed, index as u64]) % 0x8000;
        for (pattern, (beat, play)) in
            (0..patterns).flat_map(|at| schedule.departures.iter().map(move |it| (at, it)))
        {
            owed += schedule.fill.min(0x10000);
            if lane.route.is_loop() && owed < 0x10000 {
                continue;
            } else if self.berths.len() == MAX_CARS {
                return Err(FlowError);
            }
            owed &= 0xffff;
            let departure = pattern * cycle + i64::from(*beat) * MICROSECONDS_A_BEAT;
            let kind =
                scramble(&[self.seed, index as u64, departure as u64]) % lane.kinds.max(1) as u64;
            self.digest = scramble(&[self.digest, departure as u64, kind, schedule.fill]);
            let (period, play) = (patterns * cycle, f64::from(*play) * BEAT);
            self.berths.push(Berth { lane: index, kind: kind as usize, departure, period, play });
        }
        for sample in &lane.route.samples {
            let [x, y, z] = sample.position.to_array().map(f64::to_bits);
            self.digest = scramble(&[self.digest, x, y, z, sample.time.to_bits()]);
        }
        Ok(())
    }
}

/// The seconds that a car has gained at `time`, and its pace. At each crossing it is on time.
fn sway(open: &[(f64, f64)], time: f64, play: f64, luck: u64) -> (f64, f64) {
    let index = open.partition_point(|(_, end)| *end <= time);
    let Some((start, end)) = open.get(index).filter(|(start, _)| *start <= time) else {
        return (0.0, 1.0);
    };
    let length = (end - start) / ((end - start) / SWAY_TIME).ceil();
    let place = (time - start) / length;
    let whim = (scramble(&[luck, index as u64, place as u64]) & 0xffff) as f64 / 32768.0 - 1.0;
    // A shorter stretch leaves less time to speed up and slow down.
    let most = whim * play.min(SWAY * length / BUMP_SLOPE * length / SWAY_TIME);
    let (share, arch) = (place.fract(), place.fract() * (1.0 - place.fract()));
    (most * 16.0 * arch * arch, 1.0 + most * 32.0 * arch * (1.0 - 2.0 * share) / length)
}
