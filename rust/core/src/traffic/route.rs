//! One lane's line, and how a car with the lane to itself drives along it.

use std::ops::RangeInclusive;

use glam::{DMat3, DQuat, DVec3};

use crate::model::{Motion, Pose, Twist, flat};

/// In metres, and metres a second.
const LENGTHS: RangeInclusive<f64> = 30.0..=100_000.0;
const SPEEDS: RangeInclusive<f64> = 1.0..=70.0;
/// About how far apart its samples are, in metres.
const SPACING: f64 = 1.0;
/// Ends this near to each other, in metres, make a loop.
const JOINED: f64 = 0.5;
/// What a car allows itself in a bend, and in speeding up and slowing down, in m/s².
const CORNERING: f64 = 3.0;
const PACING: f64 = 1.5;
/// The slowest that a bend is taken, in metres a second.
const CRAWL: f64 = 2.0;
/// A bend is measured over this many samples to either side.
const BEND_REACH: usize = 2;

/// A point of a Bézier curve, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Knot {
    /// The handle before it.
    pub before: DVec3,
    /// The point.
    pub position: DVec3,
    /// The handle after it.
    pub after: DVec3,
}

/// Why a lane has no traffic.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LaneError {
    /// It has fewer than two points.
    #[error("its curve is empty. Draw it with at least two points")]
    Empty,
    /// Its length is out of range.
    #[error("it is {0:.1} m long. Make it between 30 m and 100 km")]
    Length(f64),
    /// A point is not finite, or too far out.
    #[error("a point of its curve is beyond 1,000 km. Move it nearer to the origin")]
    Place,
    /// Its speed is out of range.
    #[error("its speed is {0}. Set it between 1 and 70 m/s")]
    Speed(f64),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub position: DVec3,
    pub direction: DVec3,
    pub speed: f64,
    /// Seconds from the start.
    pub time: f64,
}

/// Evenly spaced samples. A loop's last is its first again.
#[derive(Clone, Debug)]
pub struct Route {
    pub(super) samples: Vec<Sample>,
    spacing: f64,
    is_loop: bool,
    /// The corners of the box around it, and its highest speed.
    bounds: [DVec3; 2],
    top_speed: f64,
}

impl Route {
    /// The line through `knots`, driven at `speed` where bends allow.
    pub fn new(knots: &[Knot], speed: f64) -> Result<Self, LaneError> {
        let is_near = |point: DVec3| point.length() < Motion::MAX_DISTANCE;
        if knots.len() < 2 {
            return Err(LaneError::Empty);
        } else if !knots
            .iter()
            .all(|it| [it.before, it.position, it.after].into_iter().all(is_near))
        {
            return Err(LaneError::Place);
        } else if !SPEEDS.contains(&speed) {
            return Err(LaneError::Speed(speed));
        }
        // A curve is never longer than the lines between its handles, nor much shorter.
        let rough: f64 = knots.windows(2).map(|pair| hull_length(&pair[0], &pair[1])).sum();
        if rough > 3.0 * LENGTHS.end() {
            return Err(LaneError::Length(rough));
        }
        let mut line = flatten(knots);
        let is_loop = line[0].distance(line[line.len() - 1]) < JOINED;
        line.extend(is_loop.then_some(line[0]));
        let length: f64 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if !LENGTHS.contains(&length) {
            return Err(LaneError::Length(length));
        }
        let count = (length / SPACING).round() as usize;
        let spacing = length / count as f64;
        let bounds =
            line.iter().fold([line[0]; 2], |[least, most], it| [least.min(*it), most.max(*it)]);
        let samples = resample(&line, spacing, count);
        let mut route = Self { samples, spacing, is_loop, bounds, top_speed: speed };
        route.find_directions();
        route.find_speeds(speed);
        Ok(route)
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.spacing * self.last() as f64
    }

    /// Seconds from end to end.
    pub fn duration(&self) -> f64 {
        self.samples[self.last()].time
    }

    /// Whether its end is its start.
    pub fn is_loop(&self) -> bool {
        self.is_loop
    }

    /// False only if no car on it can come within `radius` of `other` in the next `seconds`.
    pub fn may_meet(&self, other: &Motion, radius: f64, seconds: f64) -> bool {
        let position = other.pose.position;
        // Cars vary their speed.
        let reach = radius + (1.2 * self.top_speed + other.velocity.linear.length()) * seconds;
        position.clamp(self.bounds[0], self.bounds[1]).distance_squared(position) < reach * reach
    }

    /// How far along it a car is `time` after the start, and how fast.
    pub fn progress(&self, time: f64) -> (f64, f64) {
        let index = self.samples.partition_point(|it| it.time <= time).clamp(1, self.last()) - 1;
        let (from, to) = (&self.samples[index], &self.samples[index + 1]);
        let since = (time - from.time).clamp(0.0, to.time - from.time);
        let speed = from.speed + (to.speed - from.speed) * since / (to.time - from.time);
        (index as f64 * self.spacing + (from.speed + speed) / 2.0 * since, speed)
    }

    /// A car on the line at `distance`, facing +Z, at `speed`. An open end goes straight on.
    pub fn motion(&self, distance: f64, speed: f64) -> Motion {
        let (from, to, share) = self.around(distance);
        let ahead = from.direction.lerp(to.direction, share.clamp(0.0, 1.0)).normalize_or(DVec3::Z);
        let side = DVec3::Y.cross(ahead).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(side, ahead.cross(side), ahead));
        let angular = from.direction.cross(to.direction) * (speed / self.spacing);
        Motion {
            pose: Pose {
                position: from.position.lerp(to.position, share),
                rotation: rotation.normalize(),
            },
            velocity: Twist { linear: ahead * speed, angular },
        }
    }

    /// The speed that its bends allow at `distance`.
    pub fn speed_at(&self, distance: f64) -> f64 {
        self.around(distance).0.speed
    }

    /// The distance along it of the point nearest to `position`, going from `near`.
    pub fn locate(&self, position: DVec3, near: f64) -> f64 {
        (0..3).fold(near, |distance, _| {
            let (from, to, share) = self.around(distance);
            let apart = position - from.position.lerp(to.position, share);
            distance + apart.dot(from.direction).clamp(-10.0, 10.0)
        })
    }

    /// The same from anywhere.
    pub fn search(&self, position: DVec3) -> f64 {
        let gaps = self.samples.iter().map(|sample| sample.position.distance_squared(position));
        let nearest = gaps.enumerate().min_by(|one, two| one.1.total_cmp(&two.1));
        self.locate(position, nearest.map_or(0.0, |(index, _)| index as f64 * self.spacing))
    }

    /// From `from` to `to` along it; on a loop, the short way.
    pub fn between(&self, from: f64, to: f64) -> f64 {
        let laps = if self.is_loop { ((to - from) / self.length()).round() } else { 0.0 };
        to - from - laps * self.length()
    }

    /// Makes it take `duration`.
    pub(super) fn stretch(&mut self, duration: f64) {
        let factor = duration / self.duration();
        self.top_speed /= factor;
        for sample in &mut self.samples {
            (sample.time, sample.speed) = (sample.time * factor, sample.speed / factor);
        }
    }

    fn last(&self) -> usize {
        self.samples.len() - 1
    }

    fn around(&self, distance: f64) -> (&Sample, &Sample, f64) {
        let distance = if self.is_loop { distance.rem_euclid(self.length()) } else { distance };
        let index = ((distance / self.spacing) as usize).min(self.last() - 1);
        (&self.samples[index], &self.samples[index + 1], distance / self.spacing - index as f64)
    }

    /// The samples `reach` before and after sample `index`.
    fn neighbours(&self, index: usize, reach: usize) -> [Sample; 2] {
        let last = self.last();
        match self.is_loop {
            true => [index + last - reach, index + reach].map(|at| self.samples[at % last]),
            false => {
                [index.saturating_sub(reach), last.min(index + reach)].map(|at| self.samples[at])
            }
        }
    }

    fn find_directions(&mut self) {
        for index in 0..=self.last() {
            let [before, after] = self.neighbours(index, 1);
            self.samples[index].direction =
                (after.position - before.position).normalize_or(DVec3::Z);
        }
    }

    fn find_speeds(&mut self, top: f64) {
        let last = self.last();
        for index in 0..=last {
            let [before, after] = self.neighbours(index, BEND_REACH);
            let bend = flat(after.direction - before.direction).length();
            let radius = 2.0 * BEND_REACH as f64 * self.spacing / bend;
            self.samples[index].speed = (CORNERING * radius).sqrt().max(CRAWL).min(top);
        }
        let gain = 2.0 * PACING * self.spacing;
        let onwards = (1..=last).map(|index| (index - 1, index));
        let backwards = (0..last).rev().map(|index| (index + 1, index));
        let ends = [(last, 0), (0, last)].into_iter().filter(|_| self.is_loop);
        for _ in 0..2 {
            for (from, to) in onwards.clone().chain(backwards.clone()) {
                let most = (self.samples[from].speed * self.samples[from].speed + gain).sqrt();
                self.samples[to].speed = self.samples[to].speed.min(most);
            }
            for (from, to) in ends.clone() {
                self.samples[to].speed = self.samples[to].speed.min(self.samples[from].speed);
            }
        }
        for (from, to) in onwards {
            let (before, after) = (self.samples[from], &mut self.samples[to]);
            after.time = before.time + 2.0 * self.spacing / (before.speed + after.speed);
        }
    }
}

fn hull_length(from: &Knot, to: &Knot) -> f64 {
    let corners = [from.position, from.after, to.before, to.position];
    corners.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn flatten(knots: &[Knot]) -> Vec<DVec3> {
    let mut line = vec![knots[0].position];
    for [from, to] in knots.windows(2).map(|pair| [&pair[0], &pair[1]]) {
        let count = (2.0 * hull_length(from, to) / SPACING).ceil() as usize;
        line.extend((1..=count).map(|index| {
            let share = index as f64 / count as f64;
            let rest = 1.0 - share;
            (from.position * rest + from.after * (3.0 * share)) * (rest * rest)
                + (to.before * (3.0 * rest) + to.position * share) * (share * share)
        }));
    }
    line
}

fn resample(line: &[DVec3], spacing: f64, count: usize) -> Vec<Sample> {
    let (mut positions, mut gone) = (vec![line[0]], 0.0);
    for pair in line.windows(2) {
        let length = pair[0].distance(pair[1]);
        while positions.len() < count && positions.len() as f64 * spacing < gone + length {
            let share = (positions.len() as f64 * spacing - gone) / length;
            positions.push(pair[0] + (pair[1] - pair[0]) * share);
        }
        gone += length;
    }
    positions.resize(count + 1, line[line.len() - 1]);
    positions.into_iter().map(|position| Sample { position, ..Sample::default() }).collect()
}
