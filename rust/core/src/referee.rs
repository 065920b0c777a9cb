//! Ruling on crashes, on the host, from the authorities' own accounts.
//!
//! Nobody reports a crash. An impact that an authority has felt only says when to look, and the two
//! paths must then meet. So no client can make one up without driving there. News that
//! has come too late for the other side to see convicts nobody who has felt nothing.

use glam::{DQuat, DVec3};

use crate::model::{Crash, Handle, Hull, Motion, Past, Pose, SMOOTH_GAP, TOO_LATE, WorldTime};

/// How near two hulls must come, in metres: when one authority has felt an impact, and when both have.
/// Each has then hit a replica, which may have been that far from the real vehicle.
const TOUCHING: f64 = 0.1;
const TOUCHING_BOTH: f64 = 0.5;
/// A crash is looked for from this many seconds before a suspicion until this many after. The first
/// snapshots that tell of an impact may be lost.
const BEFORE: f64 = 0.15;
const AFTER: f64 = 0.1;
/// Seconds between the looks.
const STEP: f64 = 1.0 / 120.0;
/// A blow is taken to be smeared over at least and at most this many seconds before it.
const SMEAR: [f64; 2] = [0.05, 0.1];
/// The longest that a case waits for a vehicle's news, in seconds. The other's past is no longer.
const PATIENCE: f64 = 4.5;
/// A body without physics is pushed along by what has struck it, and knocked again and again. That is one
/// crash until the two have been the smaller one's radius apart, or have had no blow for this
/// many seconds.
const STRUGGLE_TIME: f64 = 3.0;
/// The most open cases. A pile-up of a hundred vehicles has a few hundred.
const MAX_CASES: usize = 4096;

/// A vehicle, as far as the referee has to do with it.
#[derive(Clone, Copy, Debug)]
pub struct Party<'a> {
    /// Its authority's account.
    pub past: &'a Past,
    /// Had it set off before this time, that would be in there.
    pub told_until: f64,
    /// Its size.
    pub hull: Hull,
    /// Whether physics does not move it, so that nobody may feel a crash with it.
    pub is_on_foot: bool,
    /// The least closing speed of a crash.
    pub impact_speed: f64,
    /// It hits no harder than at this speed.
    pub speed_limit: f64,
}

impl Party<'_> {
    fn has_told(&self, time: f64) -> bool {
        let newest = self.past.newest();
        newest.is_none_or(|it| it.time >= time || (!it.is_moving && self.told_until >= time))
    }

    fn has_gap(&self, from: f64, to: f64) -> bool {
        self.past.stretches_after(from).take_while(|it| it.times()[0] < to).any(|it| it.is_gap())
    }

    fn has_felt(&self, from: f64, to: f64) -> bool {
        let stretches = self.past.stretches_after(from);
        stretches.take_while(|it| it.times()[1] <= to).any(|it| it.has_crashed())
    }

    /// For how many seconds before `time` its path has been bending towards a snapshot that shows a blow.
    /// That snapshot may be a tick older than the touch.
    fn smear(&self, time: f64) -> f64 {
        let mut stretches = self.past.stretches_after(time - 2.0 * STEP);
        stretches.next().map_or(0.0, |it| time - it.bends_at())
    }

    /// None unless it was in the world by itself, and has told of that.
    fn at(&self, time: f64) -> Option<Motion> {
        let standing = || self.past.newest().filter(|it| it.time < time && !it.is_moving);
        let (state, gap) = self.past.at(time).or_else(|| Some((standing()?.state, 0.0)))?;
        (state.carrier.is_none() && gap <= SMOOTH_GAP).then_some(state.motion)
    }

    /// A pose at which its hull is as far from `point` as it is itself.
    fn facing(&self, pose: Pose, point: DVec3) -> Pose {
        let middle = pose.shifted(self.hull.centre).position;
        let way = (point - middle).try_normalize().filter(|_| self.hull.is_round);
        way.map_or(pose, |way| {
            let rotation = DQuat::from_rotation_arc(DVec3::X, way);
            Pose { position: middle - rotation * self.hull.centre, rotation }
        })
    }
}

/// Two vehicles that may have met about a time.
#[derive(Clone, Copy, Debug)]
struct Case {
    pair: [Handle; 2],
    time: f64,
    /// When it is closed with whatever is known.
    due: f64,
}

/// What has come of a case.
#[derive(Clone, Copy, Debug)]
pub enum Finding {
    /// The first vehicle has run into the second. Several cases may find the same crash.
    Crash([Handle; 2], Crash),
    /// It waits until this vehicle's authority has filled the gaps after this time.
    Gap(Handle, f64),
}

/// One peer's open cases.
#[derive(Debug)]
pub struct Referee {
    open: Vec<Case>,
    /// The time of the last blow for each pair with a body on foot.
    struggles: Vec<([Handle; 2], f64)>,
}

impl Default for Referee {
    fn default() -> Self {
        Self { open: Vec::with_capacity(64), struggles: Vec::new() }
    }
}

impl Referee {
    /// Has it look at two vehicles about `time`, once both have told of that.
    pub fn suspect(&mut self, one: Handle, two: Handle, time: f64, now: WorldTime) {
        let pair = [one.min(two), one.max(two)];
        let is_same = |it: &Case| it.pair == pair && (it.time - time).abs() < AFTER / 2.0;
        if self.open.len() < MAX_CASES && !self.open.iter().any(is_same) {
            self.open.push(Case { pair, time, due: now.0 + PATIENCE });
        }
    }

    /// Forgets a vehicle that is gone.
    pub fn forget(&mut self, gone: Handle) {
        self.open.retain(|case| !case.pair.contains(&gone));
        self.struggles.retain(|(pair, _)| !pair.contains(&gone));
    }

    /// Drops all cases, since another peer is the host now.
    pub fn stand_down(&mut self) {
        self.open.clear();
    }

    /// Closes the cases that are ripe.
    pub fn judge<'a>(
        &mut self,
        party: impl Fn(Handle) -> Party<'a>,
        now: WorldTime,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        self.struggles.retain(|(_, time)| now.0 - time < STRUGGLE_TIME + PATIENCE);
        self.open.retain(|&Case { pair, time, due }| {
            let (parties, from, to) = (pair.map(&party), time - BEFORE, time + AFTER);
            let mut is_told = parties.iter().all(|it| it.has_told(to));
            for (handle, _) in pair.iter().zip(&parties).filter(|it| it.1.has_gap(from, to)) {
                findings.push(Finding::Gap(*handle, from));
                is_told = false;
            }
            if !is_told && now.0 < due {
                return true;
            }
            if let Some(Meeting { crash, is_by_first, .. }) = crash_about(&parties, time, now)
                && !goes_on(&mut self.struggles, pair, &parties, crash.time)
            {
                let pair = if is_by_first { pair } else { [pair[1], pair[0]] };
                findings.push(Finding::Crash(pair, crash));
            }
            false
        });
        findings
    }
}

/// Notes a blow at `time`, and returns whether it is part of one of the `struggles`.
fn goes_on(
    struggles: &mut Vec<([Handle; 2], f64)>,
    pair: [Handle; 2],
    parties: &[Party; 2],
    time: f64,
) -> bool {
    let Some((_, last)) = struggles.iter_mut().find(|(it, _)| *it == pair) else {
        struggles.extend(parties.iter().any(|it| it.is_on_foot).then_some((pair, time)));
        return false;
    };
    let since = std::mem::replace(last, last.max(time));
    let parted = parties[0].hull.radius().min(parties[1].hull.radius());
    let looks = (0..).map(|index| since + f64::from(index) * AFTER).take_while(|it| *it < time);
    (time - since).abs() < STRUGGLE_TIME
        && looks.map(|it| meeting(parties, it)).all(|it| it.is_some_and(|it| it.gap < parted))
}

/// How two vehicles stand to each other at one time.
#[derive(Clone, Copy, Debug)]
struct Meeting {
    /// Between their hulls, in metres.
    gap: f64,
    crash: Crash,
    /// Whether the first adds more to the closing speed than the second.
    is_by_first: bool,
}

fn crash_about(parties: &[Party; 2], time: f64, now: WorldTime) -> Option<Meeting> {
    let (from, to) = (time - BEFORE, time + AFTER);
    let have_felt = parties.each_ref().map(|it| it.has_felt(from, to));
    let allowed = match have_felt {
        [true, true] => TOUCHING_BOTH,
        [false, false] if !parties.iter().any(|it| it.is_on_foot) => return None,
        _ => TOUCHING,
    };
    let least = parties[0].impact_speed.min(parties[1].impact_speed);
    let times = (0..).map(|index| from + f64::from(index) * STEP).take_while(|it| *it <= to);
    // Once they touch, the blow has taken the closing speed, and the way out may lead anywhere.
    let mut hardest = None::<Meeting>;
    for next in times.filter_map(|time| meeting(parties, time)) {
        let Meeting { gap, crash: Crash { closing_speed, .. }, .. } = next;
        if hardest.is_some_and(|it| gap <= 0.0 || closing_speed < 0.8 * it.crash.closing_speed) {
            break;
        } else if closing_speed >= least && gap <= allowed.max(closing_speed * STEP) {
            hardest = Some(next);
        }
    }
    let mut found = hardest?;
    let are_late = parties.each_ref().map(|it| it.past.lateness(found.crash.time, now) > TOO_LATE);
    if (are_late[0] && !have_felt[1]) || (are_late[1] && !have_felt[0]) {
        return None;
    }
    // Between two snapshots a blow is smeared, so that the two seem to have slowed before they touch.
    // A body without physics feels it only once it has been moved.
    let unaware = parties.iter().zip(have_felt).filter(|(it, has_felt)| it.is_on_foot || !has_felt);
    let smear = unaware.map(|(it, _)| it.smear(found.crash.time)).fold(SMEAR[0], f64::max);
    let looks = 1..=(smear.min(SMEAR[1]) / STEP).round() as u32;
    let earlier =
        looks.filter_map(|back| meeting(parties, found.crash.time - f64::from(back) * STEP));
    let speeds = earlier.map(|it| it.crash.closing_speed);
    found.crash.closing_speed = speeds.fold(found.crash.closing_speed, f64::max);
    found.crash.time += (found.gap / found.crash.closing_speed).clamp(0.0, STEP);
    Some(found)
}

fn meeting([one, two]: &[Party; 2], time: f64) -> Option<Meeting> {
    let (first, second) = (one.at(time)?, two.at(time)?);
    let poses = [
        one.facing(first.pose, two.hull.nearest(&second.pose, first.pose.position)),
        two.facing(second.pose, one.hull.nearest(&first.pose, second.pose.position)),
    ];
    let (normal, depth) = one.hull.way_out(&poses[0], &two.hull, &poses[1]);
    let middle = first.pose.position.midpoint(second.pose.position);
    let position = (0..4).fold(middle, |point, _| {
        let near = one.hull.nearest(&poses[0], point);
        let far = two.hull.nearest(&poses[1], near);
        far.midpoint(one.hull.nearest(&poses[0], far))
    });
    let speed = |party: &Party, Motion { pose, velocity }: Motion| {
        let swing = velocity.angular.cross(position - pose.position);
        let there = velocity.linear + if party.hull.is_round { DVec3::ZERO } else { swing };
        there.clamp_length_max(party.speed_limit).dot(normal)
    };
    let (forwards, back) = (-speed(one, first), speed(two, second));
    let crash = Crash { time, position, closing_speed: forwards + back };
    Some(Meeting { gap: -depth, crash, is_by_first: forwards >= back })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Snapshot;

    /// The verdicts on a car at 20 m/s that feels an impact and stands at 1 s, with its nose `short` of
    /// where a parked one's tail is, and `aside` from that.
    fn verdicts(short: f64, aside: f64, do_both_feel_it: bool) -> Vec<([Handle; 2], Crash)> {
        held_up_verdicts(short, aside, do_both_feel_it, |_| 0.0)
    }

    /// The same, if the car's snapshot of each time is `held_up` by some seconds.
    fn held_up_verdicts(
        short: f64,
        aside: f64,
        do_both_feel_it: bool,
        held_up: impl Fn(f64) -> f64,
    ) -> Vec<([Handle; 2], Crash)> {
        let mut pasts = [Past::default(), Past::default()];
        for time in (0..40).map(|index| f64::from(index) / 20.0) {
            let (mut car, is_after) = (Snapshot { time, ..Snapshot::default() }, time > 1.01);
            let mut parked = Snapshot { impacts: u8::from(is_after && do_both_feel_it), ..car };
            parked.motion.pose.position = DVec3::new(aside, 0.0, 4.2 + short);
            car.motion.pose.position.z = 20.0 * (time - 1.0 - 2.0 / 60.0).min(0.0);
            car.motion.velocity.linear.z = if is_after { 0.0 } else { 20.0 };
            pasts[0].note(&parked, 0.05);
            pasts[1].note(&Snapshot { impacts: u8::from(is_after), ..car }, 0.05 + held_up(time));
        }
        let hull = Hull::cuboid(DVec3::ZERO, DVec3::new(0.9, 0.45, 2.1));
        let party = |handle: Handle| Party {
            past: &pasts[handle.0],
            hull,
            is_on_foot: false,
            impact_speed: 1.5,
            told_until: 2.0,
            speed_limit: f64::INFINITY,
        };
        let (mut referee, now) = (Referee::default(), WorldTime(2.0));
        referee.suspect(Handle(1), Handle(0), 1.05, now);
        let crash = |finding| match finding {
            Finding::Crash(pair, crash) => (pair, crash),
            Finding::Gap(..) => panic!("there is no gap"),
        };
        referee.judge(party, now).into_iter().map(crash).collect()
    }

    #[test]
    fn late_news_makes_a_crash_only_if_the_other_side_has_felt_it() {
        let lag_switch = |time: f64| if time > 0.7 { (1.5 - time).max(0.0) } else { 0.0 };
        assert_eq!(held_up_verdicts(0.0, 0.0, false, lag_switch).len(), 0);
        assert_eq!(held_up_verdicts(0.0, 0.0, true, lag_switch).len(), 1);
        assert_eq!(held_up_verdicts(0.0, 0.0, false, |_| 0.5).len(), 1);
    }

    #[test]
    fn a_crash_is_ruled_with_the_hitter_first() {
        let [(pair, crash)] = verdicts(0.0, 0.0, false)[..] else { panic!("not one verdict") };
        assert_eq!(pair, [Handle(1), Handle(0)]);
        assert!((crash.time - 1.033).abs() < 0.005 && (crash.closing_speed - 20.0).abs() < 0.1);
        assert!(crash.position.distance(DVec3::Z * 2.1) < 0.1, "{crash:?}");
    }

    #[test]
    fn one_authoritys_word_is_not_enough_where_the_paths_do_not_meet() {
        assert_eq!(verdicts(0.4, 0.0, false).len(), 0);
        assert_eq!(verdicts(0.0, 2.1, false).len(), 0);
        assert_eq!(verdicts(0.4, 0.0, true).len(), 1);
        assert_eq!(verdicts(1.0, 0.0, true).len(), 0);
    }
}
