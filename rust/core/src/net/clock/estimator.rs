//! The offset of the host's clock, from the least delays.
//!
//! No packet arrives before it is sent, so each one bounds the offset from one side, and a queue only
//! loosens such a bound. The estimate is kept where no packet has taken less than half of the quickest
//! round trip. Within that, it is the mean of the round trips that were nearly as quick, since frames
//! blur each one. A queue in one direction does not move it.

/// The most by which two clocks' rates differ.
const MAX_DRIFT: f64 = 0.001;
/// The drift is a mean over the time since the estimate was last upset, within these seconds.
const DRIFT_TIME: std::ops::Range<f64> = 40.0..300.0;
/// A correction above this many seconds is no drift, nor is any in this many seconds after it.
const UPSET: f64 = 0.015;
const UPSET_TIME: f64 = 3.0;
/// A round trip within this many seconds of the quickest has met no queue, but perhaps another frame.
const PROMPT: f64 = 0.02;
/// The estimate is the mean of about this many of those.
const MEAN_OF: f64 = 30.0;
/// A slower one that agrees with the estimate within this many seconds has been held up alike on both
/// ways, as by a longer route. It may move the estimate as fast as clocks drift, and no faster.
const AGREEMENT: f64 = 0.012;
/// The seconds by which frames may make a packet seem too quick for the true offset.
const SLACK: f64 = 0.009;
/// Frames alone vary a round trip by up to this many seconds.
const FRAME_NOISE: f64 = 0.04;
/// While round trips are that near to the quickest, it grows by this share of the time that passes.
/// So a freak one is forgotten.
const FORGETTING: f64 = 1e-4;
/// After a break in either clock, round trips mislead for this many seconds.
const BREAK_TIME: f64 = 1.0;
/// A new host's clock is within this many seconds of the old one's, and for this long that counts for
/// more than round trips do, which may be in a queue.
const HEIR_ERROR: f64 = 0.005;
const HEIR_TIME: f64 = 15.0;

/// A packet from the host, and a later one to it. Each number is the host's clock minus the local one,
/// between the sending and the arrival, so the true offset lies between them.
#[derive(Clone, Copy, Debug)]
pub struct RoundTrip {
    /// Host time of sending minus local time of arrival.
    pub homeward: f64,
    /// Host time of arrival minus local time of sending.
    pub outward: f64,
    /// That local time.
    pub sent: f64,
    /// The seconds that this peer has caught up since then.
    pub caught_up: f64,
}

/// Shared time minus local time, as well as it is known.
#[derive(Debug)]
pub(super) struct Estimator {
    /// The local time that all else holds at.
    time: f64,
    offset: f64,
    /// How fast the offset changes, and since when that has been watched.
    drift: f64,
    drift_since: f64,
    /// The highest [`RoundTrip::homeward`], less what the clocks may have drifted since.
    homeward: f64,
    /// The highest since the last round trip.
    recent_homeward: f64,
    /// How many round trips the offset is the mean of.
    count: f64,
    /// The quickest round trip in real seconds, and when the last one came.
    least_trip: f64,
    last_trip: f64,
    broken_until: f64,
    /// The offset under the host before, and until when it counts.
    inherited: Option<(f64, f64)>,
}

impl Estimator {
    /// Starts from a guess at the `offset`.
    pub fn new(offset: f64, local: f64) -> Self {
        Self {
            time: local,
            offset,
            drift: 0.0,
            drift_since: local,
            homeward: f64::NEG_INFINITY,
            recent_homeward: f64::NEG_INFINITY,
            count: 0.0,
            least_trip: f64::INFINITY,
            last_trip: local,
            broken_until: f64::NEG_INFINITY,
            inherited: None,
        }
    }

    /// For a host that has taken over a clock with this `offset`.
    pub fn for_heir(offset: f64, local: f64) -> Self {
        let inherited = Some((offset, local + HEIR_TIME));
        Self { inherited, count: MEAN_OF, ..Self::new(offset, local) }
    }

    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The best homeward time so far, for the round trip that a packet sent now completes.
    pub fn homeward(&self) -> f64 {
        self.homeward
    }

    /// Lets the clocks drift until `local`.
    pub fn advance(&mut self, local: f64) {
        let elapsed = (local - self.time).max(0.0);
        self.time += elapsed;
        self.offset += self.drift * elapsed;
        self.homeward += (self.drift - MAX_DRIFT) * elapsed;
    }

    /// This peer has lost these seconds.
    pub fn catch_up(&mut self, lost: f64) {
        self.offset += lost;
        self.inherited = None;
    }

    /// One of the clocks may have stepped, by an amount that nobody knows exactly.
    pub fn note_break(&mut self) {
        (self.broken_until, self.inherited) = (self.time + BREAK_TIME, None);
    }

    /// Takes a packet's [`RoundTrip::homeward`] time.
    pub fn add_homeward(&mut self, homeward: f64) {
        let is_broken = self.time < self.broken_until;
        self.homeward = if is_broken { homeward } else { self.homeward.max(homeward) };
        self.recent_homeward = self.recent_homeward.max(homeward);
    }

    /// Takes a round trip in a game that runs at `time_scale`. Returns how far that has moved the offset.
    pub fn add(&mut self, trip: RoundTrip, time_scale: f64) -> f64 {
        let duration = trip.outward - trip.homeward;
        if !duration.is_finite() || time_scale <= 0.0 {
            return 0.0;
        }
        if duration < -FRAME_NOISE && trip.sent >= self.broken_until {
            // The host's clock has lost time without knowing it.
            self.least_trip = f64::INFINITY;
            self.note_break();
        }
        let known = self.least_trip * time_scale;
        let waited = self.time - std::mem::replace(&mut self.last_trip, self.time);
        let forgotten = if duration < known + FRAME_NOISE { FORGETTING * waited } else { 0.0 };
        let least = (known + forgotten).min(duration).min(self.inherited_trip(&trip));

        let is_sound = trip.sent >= self.broken_until;
        if is_sound {
            self.least_trip = least / time_scale;
        }

        let then = self.offset - trip.caught_up;
        let homeward = std::mem::replace(&mut self.recent_homeward, f64::NEG_INFINITY);
        let surprise = trip.outward.midpoint(homeward) - then;
        let pull = if trip.caught_up > 0.0 {
            0.0
        } else if trip.outward - homeward < least + PROMPT {
            self.count = MEAN_OF.min(self.count + 1.0);
            surprise / self.count
        } else if surprise.abs() < AGREEMENT {
            (surprise / MEAN_OF).clamp(-MAX_DRIFT * waited, MAX_DRIFT * waited)
        } else {
            0.0
        };
        let shortest = least / 2.0 - SLACK;
        let push = pull.max(trip.homeward + shortest - then).min(trip.outward - shortest - then);
        self.correct(push, is_sound);
        push
    }

    fn correct(&mut self, push: f64, may_be_drift: bool) {
        self.offset += push;
        let watched = self.time - self.drift_since;
        if push.abs() > UPSET {
            (self.drift_since, self.count) = (self.time, 0.0);
        } else if may_be_drift && watched > UPSET_TIME {
            let span = (watched + DRIFT_TIME.start).min(DRIFT_TIME.end);
            self.drift = (self.drift + push / span).clamp(-MAX_DRIFT, MAX_DRIFT);
        }
    }

    /// The longest that the quickest round trip can be, if the old host's clock is still right.
    fn inherited_trip(&self, trip: &RoundTrip) -> f64 {
        let Some((offset, until)) = self.inherited else { return f64::INFINITY };
        let one_way = (trip.outward - offset).min(offset - trip.homeward) + HEIR_ERROR;
        if self.time < until && one_way > 0.0 { 2.0 * one_way } else { f64::INFINITY }
    }
}
