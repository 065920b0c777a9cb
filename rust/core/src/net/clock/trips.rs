//! A client's round trips: which packets are on their way to the host, and how long they take.

use std::collections::VecDeque;

use super::estimator::RoundTrip;
use crate::wire::Echo;

/// A packet that has had no echo after this many seconds gets none, and this many are waited for.
const LONGEST_TRIP: f64 = 6.0;
const MAX_DEPARTURES: usize = 1024;
/// How many round trips say what a usual one is.
const WINDOW: usize = 15;

/// The packets of one frame, from the one with this sequence number on.
#[derive(Clone, Copy, Debug)]
struct Departure {
    sequence: u16,
    /// In local time.
    sent: f64,
    /// The estimator's best homeward time then.
    homeward: f64,
    /// The seconds that this peer has caught up since.
    caught_up: f64,
}

#[derive(Debug, Default)]
pub(super) struct Trips {
    departures: VecDeque<Departure>,
    /// The number of the next packet to leave.
    next: Option<u16>,
    durations: VecDeque<f64>,
}

impl Trips {
    /// The usual time that a packet takes to the host and back.
    pub fn usual(&self) -> f64 {
        let mut sorted: arrayvec::ArrayVec<f64, WINDOW> = self.durations.iter().copied().collect();
        sorted.sort_unstable_by(f64::total_cmp);
        // Frames make a round trip one of a few lengths, so the median alone would jump between those.
        let middle = &sorted[sorted.len() / 4..sorted.len() - sorted.len() / 4];
        middle.iter().sum::<f64>() / middle.len().max(1) as f64
    }

    /// Notes that the packets since the last call, up to the one before `next`, have left at local
    /// time `sent`.
    pub fn depart(&mut self, next: u16, sent: f64, homeward: f64) {
        let Some(sequence) = self.next.replace(next).filter(|first| *first != next) else { return };
        let is_full = self.departures.len() == MAX_DEPARTURES;
        self.departures.pop_front_if(|first| is_full || sent - first.sent > LONGEST_TRIP);
        self.departures.push_back(Departure { sequence, sent, homeward, caught_up: 0.0 });
    }

    pub fn catch_up(&mut self, lost: f64) {
        for departure in &mut self.departures {
            departure.caught_up += lost;
        }
    }

    /// Takes an echo that the host has sent at `host_time`. It has arrived at local time `arrival`,
    /// and the frames at both ends have added about `polling` seconds.
    pub fn complete(
        &mut self,
        echo: Echo,
        host_time: f64,
        arrival: f64,
        polling: f64,
    ) -> Option<RoundTrip> {
        let is_no_later = |it: &Departure| echo.sequence.wrapping_sub(it.sequence) as i16 >= 0;
        self.departures.drain(..self.departures.iter().rposition(is_no_later)?);
        let Departure { sent, homeward, caught_up, .. } = *self.departures.front()?;
        if caught_up == 0.0 {
            if self.durations.len() == WINDOW {
                self.durations.pop_front();
            }
            self.durations.push_back((arrival - sent - echo.held - polling).max(0.0));
        }
        Some(RoundTrip { homeward, outward: host_time - echo.held - sent, sent, caught_up })
    }
}
