//! Each player's round trip and loss, as every peer shows them.
//!
//! A client tells the host what it measures. The host adds the loss on the way up, and tells everyone.
//! Each does so only when a figure has changed enough to notice.

use std::collections::BTreeMap;

use super::Net;
use crate::model::{LocalTime, NOBODY, PeerId};
use crate::wire::{LineQuality, Message};

/// Seconds between looks at the figures.
const INTERVAL: f64 = 1.0;
/// The share of the packets counted so far that still counts after each look.
const LOSS_MEMORY: f64 = 0.95;
/// A round trip is told again once it has changed by this share and by this many milliseconds, and a
/// loss by this many thousandths.
const ROUND_TRIP_SHARE: f64 = 0.08;
const ROUND_TRIP_STEP: u16 = 4;
const LOSS_STEP: u16 = 7;
/// The most players that a client keeps figures of.
const MAX_PLAYERS: usize = 4096;

/// The share of one sender's packets that has not come, over about the last 20 s.
#[derive(Debug, Default)]
pub(super) struct LossMeter {
    missing: f64,
    sent: f64,
}

impl LossMeter {
    /// Notes a packet, and how many were `missing` before it.
    pub fn count(&mut self, missing: u32) {
        self.missing += f64::from(missing);
        self.sent += f64::from(missing) + 1.0;
    }

    /// Notes that a missing packet has come after all.
    pub fn count_late(&mut self) {
        self.missing = (self.missing - 1.0).max(0.0);
    }

    /// The loss in thousandths. Each call lets the older packets count for less.
    fn read(&mut self) -> u16 {
        (self.missing, self.sent) = (self.missing * LOSS_MEMORY, self.sent * LOSS_MEMORY);
        (1000.0 * self.missing / self.sent.max(1.0)).round() as u16
    }
}

#[derive(Debug, Default)]
pub(super) struct Scoreboard {
    /// What the host has told everyone.
    lines: BTreeMap<PeerId, LineQuality>,
    /// What each client has last told the host: all on the host, and its own on a client.
    reports: BTreeMap<PeerId, LineQuality>,
    due: LocalTime,
}

impl Net {
    /// A player's way to the host. It is all zeros for the host, and until it has been measured.
    pub fn line_quality(&self, peer: PeerId) -> LineQuality {
        self.scoreboard.lines.get(&peer).copied().unwrap_or_default()
    }

    /// Sends the figures that have changed.
    pub(super) fn keep_scoreboard(&mut self, now: LocalTime) {
        let Some(own_id) = self.own_id().filter(|_| now >= self.scoreboard.due) else { return };
        if self.is_host() {
            self.publish_lines();
        } else if self.clock.is_set()
            && let Some(connection) = self.peers.get_mut(self.succession.host())
            && connection.is_joined()
        {
            let round_trip = (self.clock.round_trip() * 1000.0).round() as u16;
            let line = LineQuality { round_trip, loss: connection.loss_meter().read() };
            if update(&mut self.scoreboard.reports, own_id, line) {
                self.send(self.host(), &Message::Line { peer: own_id, line: Some(line) });
            }
        } else {
            return;
        }
        self.scoreboard.due = now + INTERVAL;
    }

    /// On the host: tells a client that has joined all figures.
    pub(super) fn send_scoreboard(&mut self, to: PeerId) {
        for (peer, line) in self.scoreboard.lines.clone() {
            self.send(to, &Message::Line { peer, line: Some(line) });
        }
    }

    /// Takes a client's own figures, or the host's word on any `peer`'s.
    pub(super) fn hear_line(&mut self, from: PeerId, peer: PeerId, line: Option<LineQuality>) {
        let is_host = self.is_host();
        let Scoreboard { lines, reports, .. } = &mut self.scoreboard;
        match line {
            Some(line) if is_host => _ = reports.insert(from, line),
            Some(line) if lines.len() < MAX_PLAYERS => _ = lines.insert(peer, line),
            None if !is_host => _ = lines.remove(&peer),
            _ => {}
        }
    }

    fn publish_lines(&mut self) {
        let Scoreboard { lines, reports, .. } = &mut self.scoreboard;
        reports.retain(|peer, _| self.peers.is_joined(*peer));
        let gone = lines.extract_if(.., |peer, _| !reports.contains_key(peer));
        let mut news: Vec<_> = gone.map(|(peer, _)| Message::Line { peer, line: None }).collect();
        for (&peer, report) in &*reports {
            let Some(connection) = self.peers.get_mut(peer) else { continue };
            let loss = report.loss.midpoint(connection.loss_meter().read());
            let line = LineQuality { loss, ..*report };
            if update(lines, peer, line) {
                news.push(Message::Line { peer, line: Some(line) });
            }
        }
        for message in news {
            self.broadcast(&message, NOBODY);
        }
    }
}

/// Notes `line` if it differs enough from what is `told` of `peer`, and returns whether it does.
fn update(told: &mut BTreeMap<PeerId, LineQuality>, peer: PeerId, line: LineQuality) -> bool {
    let is_news = told.get(&peer).is_none_or(|old| {
        let step = ROUND_TRIP_STEP.max((f64::from(old.round_trip) * ROUND_TRIP_SHARE) as u16);
        old.round_trip.abs_diff(line.round_trip) >= step
            || old.loss.abs_diff(line.loss) >= LOSS_STEP
            || (old.loss > 0 && line.loss == 0)
    });
    if is_news {
        told.insert(peer, line);
    }
    is_news
}
