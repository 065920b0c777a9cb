//! What one process saw, and comparing two of them at the same instants of the wall clock.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// A tick's lateness is the median of this many ticks to either side.
const NEIGHBOURS: usize = 15;
/// A longer wait for a tick, in seconds, counts as a stall.
const STALL: f64 = 0.05;

/// The ticks of one process while it was in the game.
///
/// A tick runs in the first frame after it is due, so the wall clock's readings scatter by a frame.
/// The instant that a tick stands for is therefore taken from the count of ticks, plus the median
/// lateness of its neighbours. Nothing of the addon's goes into that.
#[derive(Clone, Debug, Deserialize)]
pub struct Recording {
    /// Its peer id.
    pub id: i32,
    /// Its own last estimate of the round trip to the host, in seconds.
    pub round_trip: f64,
    /// How often the cheat checks fired.
    pub violations: u32,
    /// The length of a tick in seconds.
    step: f64,
    ticks: Vec<Tick>,
}

#[derive(Clone, Debug, Deserialize)]
struct Tick {
    /// The wall clock, in seconds.
    wall: f64,
    #[serde(skip)]
    instant: f64,
    /// `VehicleNetwork.get_time()`.
    clock: f64,
    /// The bytes sent so far.
    sent: f64,
    /// The position of each visible car.
    cars: BTreeMap<String, [f64; 3]>,
}

/// A figure over many ticks.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The median, which stalls of a busy machine hardly move.
    pub median: f64,
    /// The largest.
    pub largest: f64,
}

impl Recording {
    /// Reads the report of `player.gd`.
    pub fn parse(report: &[u8]) -> Result<Self> {
        let mut this: Self = serde_json::from_slice(report).context("cannot read a recording")?;
        ensure!(this.ticks.len() > 1, "peer {} recorded nothing", this.id);
        let due = |index: usize| index as f64 * this.step;
        let lateness: Vec<_> =
            this.ticks.iter().enumerate().map(|(index, tick)| tick.wall - due(index)).collect();
        let mut last = f64::MIN;
        for (index, tick) in this.ticks.iter_mut().enumerate() {
            let end = lateness.len().min(index + NEIGHBOURS + 1);
            let near = lateness[index.saturating_sub(NEIGHBOURS)..end].iter().copied();
            last = (due(index) + Spread::of(near)?.median).max(last + 1e-6);
            tick.instant = last;
        }
        Ok(this)
    }

    /// The name of the car that it drives.
    pub fn car(&self) -> String {
        self.id.to_string()
    }

    /// The instant at which it joined.
    pub fn start(&self) -> f64 {
        self.ticks[0].instant
    }

    /// The instant at which it stopped.
    pub fn end(&self) -> f64 {
        self.ticks[self.ticks.len() - 1].instant
    }

    /// How far its shared clock is from the host's, in seconds, from the instant `from` on.
    pub fn clock_error(&self, host: &Self, from: f64) -> Result<Spread> {
        Spread::of(self.since(from).filter_map(|tick| {
            Some((tick.clock - host.at(tick.instant, |tick| Some(tick.clock))?).abs())
        }))
    }

    /// How far it shows `car` from where `authority` has it, in metres.
    pub fn gap(&self, authority: &Self, car: &str, from: f64) -> Result<Spread> {
        let gaps = self.since(from).filter_map(|tick| {
            let shown = tick.cars.get(car)?;
            let squares = (0..3).map(|axis| {
                let real = authority.at(tick.instant, |tick| Some(tick.cars.get(car)?[axis]))?;
                Some((shown[axis] - real).powi(2))
            });
            squares.sum::<Option<f64>>().map(f64::sqrt)
        });
        Spread::of(gaps).with_context(|| format!("peer {} did not show car {car}", self.id))
    }

    /// The length of the path on which it shows `car`, in metres.
    pub fn travel(&self, car: &str, from: f64) -> f64 {
        let path: Vec<_> = self.since(from).filter_map(|tick| tick.cars.get(car)).collect();
        path.windows(2).map(|step| (step[1][0] - step[0][0]).hypot(step[1][2] - step[0][2])).sum()
    }

    /// The bytes that it sent in each second of its own ticks between two instants.
    pub fn bytes_a_second(&self, from: f64, to: f64) -> f64 {
        let sent: Vec<_> =
            self.since(from).take_while(|tick| tick.instant <= to).map(|tick| tick.sent).collect();
        let bytes = sent.last().zip(sent.first()).map_or(f64::NAN, |(last, first)| last - first);
        bytes / (sent.len() as f64 * self.step)
    }

    /// How often the machine kept it waiting for over 50 ms.
    pub fn stalls(&self, from: f64) -> usize {
        let is_stall = |pair: &&[Tick]| pair[0].wall >= from && pair[1].wall - pair[0].wall > STALL;
        self.ticks.windows(2).filter(is_stall).count()
    }

    fn since(&self, from: f64) -> impl Iterator<Item = &Tick> {
        self.ticks.iter().filter(move |tick| tick.instant >= from)
    }

    /// A value between the two ticks around `instant`.
    fn at(&self, instant: f64, value: impl Fn(&Tick) -> Option<f64>) -> Option<f64> {
        let next = self.ticks.partition_point(|tick| tick.instant <= instant);
        let (before, after) = (self.ticks.get(next.checked_sub(1)?)?, self.ticks.get(next)?);
        let share = (instant - before.instant) / (after.instant - before.instant);
        Some(value(before)? * (1.0 - share) + value(after)? * share)
    }
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Result<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let largest = *values.last().context("there is no tick to compare")?;
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Ok(Self { mean, median: values[values.len() / 2], largest })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Ten seconds of a car at 20 m/s, in ticks that wait for frames of 6.9 ms.
    fn recording(start: f64, ahead: f64) -> Recording {
        let ticks = (0..600).map(|index| {
            let due = start + f64::from(index) / 60.0;
            let wall = 1.8e9 + (due / 0.0069).ceil() * 0.0069;
            let cars = json!({ "1": [20.0 * (due + ahead), 0.0, 0.0] });
            json!({ "wall": wall, "clock": due + ahead, "sent": index * 10, "cars": cars })
        });
        let ticks: Vec<_> = ticks.collect();
        let report = json!({ "id": 1, "round_trip": 0, "violations": 0, "step": 1.0 / 60.0, "ticks": ticks });
        Recording::parse(report.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_known_error_shows_through_the_scatter_of_frames() {
        let host = recording(0.0, 0.0);
        for ahead in [0.0, 0.005, -0.02] {
            let client = recording(1.2345, ahead);
            let clock = client.clock_error(&host, 0.0).unwrap().mean;
            assert!((clock - ahead.abs()).abs() < 0.0005, "{clock} for {ahead}");
            let gap = client.gap(&host, "1", 0.0).unwrap().mean;
            assert!((gap - 20.0 * ahead.abs()).abs() < 0.01, "{gap} for {ahead}");
        }
    }

    #[test]
    fn a_car_that_is_never_shown_has_no_gap() {
        assert!(recording(1.0, 0.0).gap(&recording(0.0, 0.0), "2", 0.0).is_err());
    }
}
