//! World time: the time that a peer's bodies are at.
//!
//! Two cars that meet at different depths crash differently, so every peer must take its steps at
//! the same world times as the host. No engine tick moves for that. A peer only labels its ticks
//! with the host's nearest ones, or with later ones if it drives ahead of the server.

/// The share by which the pace changes when drifting clocks make it slip a tick.
const SLIP_PACE: f64 = 0.005;
/// The same on the way to or from a lead, and after joining: for a few ticks, and for more.
const GENTLE_PACE: f64 = 0.05;
const BRISK_PACE: f64 = 0.25;
const FEW_TICKS: f64 = 2.5;
/// The same once it is further off than any lead, in seconds, as after a host in slow motion.
const DESPERATE_PACE: f64 = 0.9;
const FAR_OFF: f64 = 1.0;
/// It slips once it is this many ticks from the shared clock. The part beyond a half keeps the
/// clock's noise from making it slip back and forth.
const SLIP_AT: f64 = 0.75;
/// A lead is cut once it has been this many ticks too long for `EXCESS_TIME` seconds.
const EXCESS_TICKS: f64 = 2.0;
const EXCESS_TIME: f64 = 5.0;
/// Two times within this share of a tick are the same tick.
const SAME_TICK: f64 = 0.01;

/// The times of a peer's ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TickGrid {
    /// The time of any one of them.
    pub origin: f64,
    /// The seconds between them.
    pub step: f64,
}

impl TickGrid {
    /// The ticks that a peer with steps of `step` can share with these. None unless one rate is a
    /// multiple of the other.
    pub fn shared_with(self, step: f64) -> Option<Self> {
        let (short, long) = (self.step.min(step), self.step.max(step));
        let ratio = long / short;
        ((ratio - ratio.round()).abs() < 1e-4).then_some(Self { step: short, ..self })
    }

    fn ticks_to(&self, time: f64) -> f64 {
        (time - self.origin) / self.step
    }

    fn time_of(&self, tick: f64) -> f64 {
        self.origin + tick * self.step
    }
}

/// What world time is to follow in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// Shared time minus local time.
    pub shared: f64,
    /// Whether that has been steady for a while, so that only drift changes it.
    pub is_steady: bool,
    /// The host's ticks, if this peer's rate fits them.
    pub grid: Option<TickGrid>,
    /// The least that it must run ahead of the shared clock, in seconds.
    pub lead: Option<f64>,
    /// Whether nothing would show a jump ahead to that lead.
    pub may_jump: bool,
}

/// World time minus local time, on its way from one value to another.
#[derive(Clone, Copy, Debug)]
struct Ramp {
    from: f64,
    to: f64,
    since: f64,
    rate: f64,
}

/// Turns local time into world time. The default leaves that to the shared clock.
#[derive(Debug, Default)]
pub struct WorldClock {
    ramp: Option<Ramp>,
    /// From the first wish for a lead until the last of it is gone.
    has_lead: bool,
    excessive_since: Option<f64>,
}

impl WorldClock {
    /// World time minus local time, unless that is the shared clock's.
    pub fn offset(&self, local: f64) -> Option<f64> {
        self.ramp.map(|Ramp { from, to, since, rate }| {
            let reach = rate * (local - since).max(0.0);
            from + (to - from).clamp(-reach, reach)
        })
    }

    /// Whether it runs ahead of the shared clock for the sake of a server.
    pub fn has_lead(&self) -> bool {
        self.has_lead
    }

    /// Follows `aim` in the tick at `local`.
    pub fn follow(&mut self, aim: &Aim, local: f64, step: f64) {
        match (aim.lead, aim.grid) {
            (Some(lead), _) => self.keep_ahead(lead, aim, local, step),
            (None, Some(grid)) => self.keep_nearest(grid, aim, local, step),
            (None, None) => self.return_to(aim.shared, local, step),
        }
    }

    /// Follows a `jump` ahead of the shared clock, to the offset `shared`, by whole ticks.
    pub fn shift(&mut self, jump: f64, shared: f64, step: f64) {
        if step > 0.0
            && let Some(ramp) = self.ramp.as_mut()
        {
            let wanted = if self.has_lead { jump } else { (shared - ramp.to).max(0.0) };
            let whole = (wanted / step).round() * step;
            (ramp.from, ramp.to) = (ramp.from + whole, ramp.to + whole);
        }
    }

    /// Each control belongs to one of this peer's ticks, so a lead is a whole number of those.
    fn keep_ahead(&mut self, lead: f64, aim: &Aim, local: f64, step: f64) {
        let grid = TickGrid { origin: aim.grid.map_or(0.0, |grid| grid.origin), step };
        let least = aim.shared + lead;
        let to = grid.time_of(grid.ticks_to(local + least).ceil()) - local;
        let held = self.ramp.filter(|ramp| self.has_lead && is_whole((ramp.to - to) / step));
        let excess = held.map_or(f64::NEG_INFINITY, |ramp| (ramp.to - least) / step);
        self.excessive_since =
            (excess > EXCESS_TICKS).then(|| self.excessive_since.unwrap_or(local));
        let is_overdue = self.excessive_since.is_some_and(|since| local - since > EXCESS_TIME);
        self.has_lead = true;
        let from = self.offset(local).unwrap_or(aim.shared);
        if aim.may_jump && to >= from {
            self.hurry(to, to, local, step);
        } else if excess < -0.5 || is_overdue {
            self.hurry(from, to, local, step);
        }
    }

    fn keep_nearest(&mut self, grid: TickGrid, aim: &Aim, local: f64, step: f64) {
        let to = grid.time_of(grid.ticks_to(local + aim.shared).round()) - local;
        let from = self.offset(local).unwrap_or(to);
        let is_held = self.ramp.is_some_and(|ramp| {
            is_whole((ramp.to - to) / grid.step)
                && (ramp.to - aim.shared).abs() < SLIP_AT * grid.step
        });
        if is_held {
            self.has_lead &= self.ramp.is_some_and(|ramp| (ramp.to - from).abs() > 1e-9);
        } else if aim.is_steady && !self.has_lead && (to - from).abs() < 1.5 * grid.step {
            self.ramp = Some(Ramp { from, to, since: local, rate: SLIP_PACE });
        } else {
            self.hurry(from, to, local, step);
        }
        self.excessive_since = None;
    }

    fn return_to(&mut self, shared: f64, local: f64, step: f64) {
        match self.offset(local).filter(|now| (now - shared).abs() > GENTLE_PACE * step) {
            Some(now) => self.hurry(now, shared, local, step),
            None => *self = Self::default(),
        }
        self.excessive_since = None;
    }

    fn hurry(&mut self, from: f64, to: f64, local: f64, step: f64) {
        let rate = match (to - from).abs() {
            way if way < FEW_TICKS * step => GENTLE_PACE,
            way if way < FAR_OFF => BRISK_PACE,
            _ => DESPERATE_PACE,
        };
        self.ramp = Some(Ramp { from, to, since: local, rate });
    }
}

fn is_whole(ticks: f64) -> bool {
    (ticks - ticks.round()).abs() < SAME_TICK
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 1.0 / 60.0;
    const HOST: TickGrid = TickGrid { origin: 0.0, step: STEP };
    const STEADY: Aim =
        Aim { shared: 7.0, is_steady: true, grid: Some(HOST), lead: None, may_jump: false };

    /// World time, in ticks, at each tick of `seconds`. Local ticks lie 4 ms after the host's.
    fn world_ticks(seconds: u32, aim: impl Fn(f64) -> Aim) -> Vec<f64> {
        let mut clock = WorldClock::default();
        let advance = |tick| {
            let local = 0.004 + f64::from(tick) * STEP;
            clock.follow(&aim(local), local, STEP);
            (local + clock.offset(local).unwrap_or(aim(local).shared)) / STEP
        };
        (0..seconds * 60).map(advance).collect()
    }

    #[test]
    fn it_holds_one_tick_while_the_clock_wavers_about_the_middle_between_two() {
        let shared = |time: f64| 7.004 + 0.002 * (time * 3.0).sin();
        let ticks = world_ticks(20, |time| Aim { shared: shared(time), ..STEADY });
        for (index, tick) in ticks.iter().enumerate() {
            assert!((tick - index as f64 - 420.0).abs() < 1e-6, "{index}: {tick}");
        }
    }

    #[test]
    fn a_drifting_clock_slips_whole_ticks_at_half_a_percent() {
        let ticks = world_ticks(300, |time| Aim { shared: 7.0 + 0.0002 * time, ..STEADY });
        assert!(ticks.windows(2).all(|pair| (0.9999..1.0051).contains(&(pair[1] - pair[0]))));
        let off_the_grid = ticks.iter().filter(|tick| !is_whole(**tick)).count();
        assert!(off_the_grid < ticks.len() / 20, "{off_the_grid}");
        assert_eq!((ticks[17_999] - 17_999.0).round(), 424.0);
    }

    #[test]
    fn only_rates_that_divide_each_other_share_ticks() {
        let shared = |rate: f64| HOST.shared_with(rate.recip()).map(|it| it.step.recip().round());
        assert_eq!([30.0, 50.0, 120.0].map(shared), [Some(60.0), None, Some(120.0)]);
    }

    #[test]
    fn a_lead_settles_on_the_hosts_ticks_and_ignores_a_wavering_wish() {
        let lead = |time: f64| Some(0.15 + 0.004 * (time * 9.0).sin());
        let ticks = world_ticks(20, |time| Aim { lead: lead(time), ..STEADY });
        assert!(ticks.windows(2).all(|pair| (0.99..1.26).contains(&(pair[1] - pair[0]))));
        for (index, tick) in ticks.iter().enumerate().skip(100) {
            assert!((tick - index as f64 - 430.0).abs() < 1e-6, "{index}: {tick}");
        }
    }

    #[test]
    fn a_lead_grows_at_once_shrinks_after_a_while_and_ends_on_the_nearest_tick() {
        let lead = |time| if (3.0..6.0).contains(&time) { 0.25 } else { 0.1 };
        let ticks =
            world_ticks(20, |time| Aim { lead: (time < 15.0).then(|| lead(time)), ..STEADY });
        let lead = |seconds: usize| (ticks[seconds * 60] - seconds as f64 * 60.0).round() - 420.0;
        assert_eq!([2, 4, 10, 13, 17].map(lead), [7.0, 16.0, 16.0, 7.0, 0.0]);
    }
}
