//! How far a driver's world runs ahead of the shared clock.
//!
//! Its ticks are kept on the host's, so that each control belongs to exactly one tick there. So the
//! lead changes by whole ticks, and seldom: while it does, the world runs at another pace.

/// The share by which the pace may change: for a few ticks, and for more.
const GENTLE: f64 = 0.05;
const BRISK: f64 = 0.25;
const FEW_TICKS: f64 = 2.5;
/// A lead that is this many ticks too long for this many seconds is cut.
const EXCESS: (f64, f64) = (2.0, 5.0);

/// World time minus local time, on its way from one value to another.
#[derive(Clone, Copy, Debug)]
struct Ramp {
    from: f64,
    to: f64,
    since: f64,
    rate: f64,
}

/// A peer's lead. The default is none.
#[derive(Debug, Default)]
pub struct Lead {
    ramp: Option<Ramp>,
    excessive_since: Option<f64>,
}

impl Lead {
    /// World time minus local time, while there is a lead.
    pub fn offset(&self, local: f64) -> Option<f64> {
        self.ramp.map(|Ramp { from, to, since, rate }| {
            let reach = rate * (local - since).max(0.0);
            from + (to - from).clamp(-reach, reach)
        })
    }

    /// The world time that passes in the step from `local`, as a multiple of that step.
    pub fn pace(&self, local: f64, step: f64) -> f64 {
        let ends = self.offset(local).zip(self.offset(local + step));
        ends.map_or(1.0, |(before, after)| 1.0 + (after - before) / step)
    }

    /// In the tick at `local`: makes for at least `wanted` seconds ahead of the shared clock, which
    /// is `shared` ahead of local time. With `at_once`, it jumps there.
    pub fn aim(&mut self, wanted: f64, shared: f64, at_once: bool, local: f64, step: f64) {
        let least = shared + wanted;
        let to = ((local + least) / step).ceil() * step - local;
        let excess = self.ramp.map_or(f64::NEG_INFINITY, |ramp| (ramp.to - least) / step);
        self.excessive_since = (excess > EXCESS.0).then(|| self.excessive_since.unwrap_or(local));
        let overdue = self.excessive_since.is_some_and(|since| local - since > EXCESS.1);
        let phase = self.ramp.map_or(0.0, |ramp| (ramp.to - to) / step);
        let is_off_the_ticks = (phase - phase.round()).abs() > 0.1;
        if at_once {
            self.head_for(to, to, local, step);
        } else if excess < -0.5 || overdue || is_off_the_ticks {
            self.head_for(self.offset(local).unwrap_or(shared), to, local, step);
        }
    }

    /// In the tick at `local`: makes for the shared clock, and ends once it is there.
    pub fn wind_down(&mut self, shared: f64, local: f64, step: f64) {
        self.excessive_since = None;
        match self.offset(local).filter(|now| (now - shared).abs() > GENTLE * step) {
            Some(now) => self.head_for(now, shared, local, step),
            None => self.ramp = None,
        }
    }

    /// Follows a jump of the shared clock.
    pub fn shift(&mut self, jump: f64, step: f64) {
        if let Some(ramp) = self.ramp.as_mut().filter(|_| step > 0.0) {
            let whole = (jump / step).round() * step;
            (ramp.from, ramp.to) = (ramp.from + whole, ramp.to + whole);
        }
    }

    fn head_for(&mut self, from: f64, to: f64, local: f64, step: f64) {
        let rate = if (to - from).abs() < FEW_TICKS * step { GENTLE } else { BRISK };
        self.ramp = Some(Ramp { from, to, since: local, rate });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 1.0 / 60.0;

    /// World time, in ticks, at each of 20 s of ticks.
    fn world_ticks(wanted: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut lead = Lead::default();
        let advance = |tick| {
            let local = 0.004 + f64::from(tick) * STEP;
            lead.aim(wanted(local), 7.0, false, local, STEP);
            (local + lead.offset(local).unwrap()) / STEP
        };
        (0..1200).map(advance).collect()
    }

    #[test]
    fn it_settles_on_the_hosts_ticks_and_ignores_a_wavering_wish() {
        let ticks = world_ticks(|time| 0.15 + 0.004 * (time * 9.0).sin());
        assert!(ticks.windows(2).all(|pair| (0.99..1.26).contains(&(pair[1] - pair[0]))));
        for (index, tick) in ticks.iter().enumerate().skip(100) {
            assert!((tick - index as f64 - 430.0).abs() < 1e-6, "{index}: {tick}");
        }
    }

    #[test]
    fn it_grows_at_once_and_shrinks_after_a_while() {
        let ticks = world_ticks(|time| if (3.0..6.0).contains(&time) { 0.25 } else { 0.1 });
        let lead = |seconds: usize| (ticks[seconds * 60] - seconds as f64 * 60.0).round() - 420.0;
        assert_eq!([2, 4, 10, 13].map(lead), [7.0, 16.0, 16.0, 7.0]);
    }
}
