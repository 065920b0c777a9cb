//! When cars set out on each lane, so that no two ever meet.
//!
//! All cars of a lane take the same time to each point of it. So whether two meet depends only on
//! how far apart they set out, and a pattern of departures that is safe can repeat for ever.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec3Swizzles};

use super::route::Sample;
use super::{Lane, scramble};

/// Departures fall on whole beats of this many seconds.
pub(super) const BEAT: f64 = 0.05;
/// The lengths of the pattern that are tried, in beats.
const CYCLES: std::ops::RangeInclusive<u32> = 200..=400;
/// The room that a car keeps at each end and each side, in metres.
const END_ROOM: f64 = 1.2;
const SIDE_ROOM: f64 = 0.15;
/// Lanes this many metres above each other do not cross.
const HEADROOM: f64 = 3.0;
/// Beats between two cars of a lane beyond the least, within which their speeds can vary.
const PLAY: u32 = 6;
/// How many more departures are reserved than are used, so that the pattern does not show.
const SPARE: f64 = 1.25;

/// One lane's share.
#[derive(Debug)]
pub(super) struct Schedule {
    /// The length of the pattern, in beats.
    pub cycle: u32,
    /// Each departure's beat, and how many beats it may be early or late between crossings.
    pub departures: Vec<(u32, u32)>,
    /// The share of them that is used, in 65,536ths.
    pub fill: u64,
    /// The stretches between crossings, in seconds from the start.
    pub open: Vec<(f64, f64)>,
}

/// The least seconds between two cars of a lane.
pub(super) fn headway(lane: &Lane) -> f64 {
    let slowest =
        lane.route.samples.iter().map(|sample| sample.speed).fold(f64::INFINITY, f64::min);
    (lane.car_length + 2.0 * END_ROOM) / slowest
}

/// The most cars a kilometre that a lane has room for, with no crossing.
pub(super) fn capacity(lane: &Lane) -> f64 {
    let interval = headway(lane) + f64::from(PLAY + 1) * BEAT;
    1000.0 * lane.route.duration() / interval / lane.route.length()
}

/// A loop is sped up or slowed a little, so that a lap is a whole number of patterns.
pub(super) fn plan(lanes: &mut [Lane], seed: u64) -> Vec<Schedule> {
    let meetings = meetings(lanes);
    let mut crossing: Vec<_> = lanes.iter().map(|it| vec![false; it.route.samples.len()]).collect();
    meetings.iter().flatten().for_each(|(lane, sample)| crossing[*lane][*sample] = true);
    let crosses: Vec<_> = crossing.iter().map(|samples| samples.contains(&true)).collect();
    let own: Vec<_> = meetings.iter().filter(|[one, two]| one.0 == two.0).copied().collect();
    let common =
        best_cycle(lanes.iter().zip(&crosses).filter(|it| *it.1).map(|it| it.0), |cycle| {
            own.iter().any(|meeting| meets_its_like(lanes, meeting, cycle))
        });
    let mut boards = Vec::new();
    for (lane, crosses) in lanes.iter_mut().zip(crosses) {
        let cycle = if crosses { common } else { best_cycle([&*lane].into_iter(), |_| false) };
        if lane.route.is_loop() {
            lane.route.stretch(lap(lane, cycle));
        }
        boards.push(Board::new(lane, cycle));
    }
    for [(one, here), (two, there)] in meetings {
        let beats = apart(&lanes[one].route.samples[here], &lanes[two].route.samples[there], 1.0);
        boards[two].forbid(one, -beats.end()..=-beats.start());
        boards[one].forbid(two, beats);
    }
    for (index, board) in boards.iter_mut().enumerate() {
        if board.forbidden.get(&index).is_some_and(|own| own[0]) {
            board.wanted = 0;
        }
    }
    // One at a time from each lane in turn, so that none takes a crossing for itself.
    for round in 0..boards.iter().map(|board| board.wanted).max().unwrap_or(0) {
        for index in 0..boards.len() {
            reserve(&mut boards, index, round, seed);
        }
    }
    let schedule = |((board, lane), crossing): ((Board, &Lane), Vec<bool>)| {
        board.finish(open_stretches(&lane.route.samples, &crossing))
    };
    boards.into_iter().zip(&*lanes).zip(crossing).map(schedule).collect()
}

/// One lane's departures while they are being chosen.
struct Board {
    /// By beat.
    blocked: Vec<bool>,
    /// For each lane that it crosses: the beats after one of ours at which none of those may leave.
    forbidden: BTreeMap<usize, Vec<bool>>,
    taken: Vec<u32>,
    headway: u32,
    /// The cars that its density asks for in one pattern, and the departures to reserve for them.
    cars: f64,
    wanted: u32,
}

impl Board {
    fn new(lane: &Lane, cycle: u32) -> Self {
        let on_lane = lane.density * lane.route.length() / 1000.0;
        let cars = on_lane * f64::from(cycle) * BEAT / lane.route.duration();
        let headway = (headway(lane) / BEAT).ceil() as u32;
        let wanted = ((cars * SPARE).ceil() as u32).min(cycle / (headway + PLAY));
        let (blocked, forbidden) = (vec![false; cycle as usize], BTreeMap::new());
        Self { blocked, forbidden, taken: Vec::new(), headway, cars, wanted }
    }

    fn forbid(&mut self, other: usize, beats: std::ops::RangeInclusive<i64>) {
        let cycle = self.blocked.len();
        let forbidden = self.forbidden.entry(other).or_insert_with(|| vec![false; cycle]);
        beats.for_each(|at| forbidden[at.rem_euclid(cycle as i64) as usize] = true);
    }

    fn finish(mut self, open: Vec<(f64, f64)>) -> Schedule {
        self.taken.sort_unstable();
        let (cycle, count) = (self.blocked.len() as u32, self.taken.len());
        let gap = |index: usize| {
            (self.taken[(index + 1) % count] + cycle - self.taken[index % count] - 1) % cycle + 1
        };
        let play = |index| gap(index).min(gap(index + count - 1)).saturating_sub(self.headway) / 2;
        let departures = (0..count).map(|index| (self.taken[index], play(index))).collect();
        Schedule {
            cycle,
            departures,
            fill: (65536.0 * self.cars / count.max(1) as f64) as u64,
            open,
        }
    }
}

fn reserve(boards: &mut [Board], index: usize, round: u32, seed: u64) {
    let board = &mut boards[index];
    let cycle = board.blocked.len() as u32;
    if round >= board.wanted {
        return;
    }
    // A lane that crosses others drives in bunches, which leave them longer gaps.
    let start = (scramble(&[seed, index as u64]) % u64::from(cycle)) as u32;
    let start =
        if board.forbidden.is_empty() { start + round * cycle / board.wanted } else { start };
    let mut beats = (start..start + cycle).map(|beat| beat % cycle);
    let Some(beat) = beats.find(|beat| !board.blocked[*beat as usize]) else { return };
    board.taken.push(beat);
    for apart in 0..board.headway + PLAY {
        board.blocked[((beat + apart) % cycle) as usize] = true;
        board.blocked[((beat + cycle - apart) % cycle) as usize] = true;
    }
    let forbidden = std::mem::take(&mut board.forbidden);
    for (other, beats) in &forbidden {
        for (apart, _) in (0..).zip(beats).filter(|(_, forbidden)| **forbidden) {
            boards[*other].blocked[((beat + apart) % cycle) as usize] = true;
        }
    }
    boards[index].forbidden = forbidden;
}

fn lap(lane: &Lane, cycle: u32) -> f64 {
    let cycle = f64::from(cycle) * BEAT;
    (lane.route.duration() / cycle).round().max(1.0) * cycle
}

/// The beats by which a car at `ours` has set out before one at `theirs`, when all times are longer
/// by `factor`. Each sample stands for the half metre to either side of it.
fn apart(ours: &Sample, theirs: &Sample, factor: f64) -> std::ops::RangeInclusive<i64> {
    let beats = ((ours.time - theirs.time) * factor / BEAT).round() as i64;
    let spread = ((0.5 / ours.speed + 0.5 / theirs.speed) * factor / BEAT).ceil() as i64;
    beats - spread..=beats + spread
}

/// Where a lane crosses itself: whether each car would meet the one that is whole patterns behind.
fn meets_its_like(lanes: &[Lane], [one, two]: &[(usize, usize); 2], cycle: u32) -> bool {
    let route = &lanes[one.0].route;
    let factor = if route.is_loop() { lap(&lanes[one.0], cycle) / route.duration() } else { 1.0 };
    let beats = apart(&route.samples[one.1], &route.samples[two.1], factor);
    (-beats.start()).rem_euclid(cycle.into()) <= beats.end() - beats.start()
}

/// The length of pattern that changes the speed of these loops least, if possible not a bad one.
fn best_cycle<'a>(
    lanes: impl Iterator<Item = &'a Lane> + Clone,
    is_bad: impl Fn(u32) -> bool,
) -> u32 {
    let change = |cycle: &u32| {
        let loops = lanes.clone().filter(|lane| lane.route.is_loop());
        let shares = loops.map(|lane| (lap(lane, *cycle) / lane.route.duration() - 1.0).abs());
        (shares.fold(0.0, f64::max) * 100.0) as u32
    };
    CYCLES.rev().min_by_key(|cycle| (is_bad(*cycle), change(cycle))).unwrap_or(*CYCLES.end())
}

/// Every two samples, as lane and index, at which two cars would be in each other's way, other than
/// by following too closely.
fn meetings(lanes: &[Lane]) -> Vec<[(usize, usize); 2]> {
    let diagonal = |lane: &Lane| lane.car_length + lane.car_width + 2.0 * (END_ROOM + SIDE_ROOM);
    let size = lanes.iter().map(diagonal).fold(1.0, f64::max);
    let mut grid: HashMap<[i64; 2], Vec<(usize, usize)>> = HashMap::new();
    let mut found = Vec::new();
    for (one, lane) in lanes.iter().enumerate() {
        let (count, follows) = (lane.route.samples.len(), diagonal(lane) as usize + 2);
        for (here, sample) in lane.route.samples.iter().enumerate() {
            let [x, z] = (sample.position.xz() / size).floor().as_i64vec2().to_array();
            let cells = (0..9).filter_map(|at| grid.get(&[x - 1 + at % 3, z - 1 + at / 3]));
            for &(two, there) in cells.flatten() {
                let is_following = one == two
                    && (here - there <= follows
                        || lane.route.is_loop() && count - (here - there) <= follows);
                if !is_following
                    && are_in_the_way([
                        (lane, sample),
                        (&lanes[two], &lanes[two].route.samples[there]),
                    ])
                {
                    found.push([(one, here), (two, there)]);
                }
            }
            grid.entry([x, z]).or_default().push((one, here));
        }
    }
    found
}

/// By separating axes, on the ground.
fn are_in_the_way(cars: [(&Lane, &Sample); 2]) -> bool {
    let apart: DVec3 = cars[0].1.position - cars[1].1.position;
    let aheads = cars.map(|(_, sample)| sample.direction.xz().normalize_or_zero());
    let mut axes = aheads.into_iter().flat_map(|ahead| [ahead, ahead.perp()]);
    apart.y.abs() < HEADROOM
        && axes.all(|axis| {
            let reach = cars.iter().zip(aheads).map(|((lane, _), ahead)| {
                (lane.car_length / 2.0 + END_ROOM) * ahead.dot(axis).abs()
                    + (lane.car_width / 2.0 + SIDE_ROOM) * ahead.perp_dot(axis).abs()
            });
            apart.xz().dot(axis).abs() < reach.sum()
        })
}

fn open_stretches(samples: &[Sample], crossing: &[bool]) -> Vec<(f64, f64)> {
    let marked: Vec<_> = samples.iter().map(|sample| sample.time).zip(crossing).collect();
    let runs = marked.chunk_by(|one, two| one.1 == two.1).filter(|run| !run[0].1 && run.len() > 1);
    runs.map(|run| (run[0].0, run[run.len() - 1].0)).collect()
}
