//! How long one driver's controls take to reach the server, and how many copies they need.

use crate::model::Timing;

/// The weight of a packet in the mean and the deviation of the delay.
const WEIGHT: f64 = 0.02;
/// A delay counts as no further from the mean than three deviations and this many seconds.
const OUTLIER: f64 = 0.03;
/// The weight of a packet in the loss, which must be known to about a percent.
const LOSS_WEIGHT: f64 = 0.002;
/// For each copy past the second: the loss below which it goes, and above which it comes. They keep
/// the share of controls that have no copy in time under a thousandth.
const COPIES: [(f64, f64); 2] = [(0.012, 0.025), (0.07, 0.09)];

/// On the host, for one peer.
#[derive(Debug)]
pub(super) struct Punctuality {
    count: f64,
    mean: f64,
    deviation: f64,
    loss: f64,
    copies: u8,
}

impl Default for Punctuality {
    fn default() -> Self {
        Self { count: 0.0, mean: 0.0, deviation: 0.0, loss: 0.04, copies: 3 }
    }
}

impl Punctuality {
    /// Notes the delay of a packet with controls.
    pub fn arrived(&mut self, delay: f64) {
        self.count += 1.0;
        if self.count == 1.0 {
            self.mean = delay;
            return;
        }
        let (weight, limit) = (WEIGHT.max(self.count.recip()), 3.0 * self.deviation + OUTLIER);
        let apart = (delay - self.mean).clamp(-limit, limit);
        self.mean += weight * apart;
        self.deviation += weight * (apart.abs() - self.deviation);
    }

    /// Notes any packet, and how many were missing before it.
    pub fn count(&mut self, missing: u32) {
        // A longer gap is an outage, which no lead would bridge.
        self.loss += LOSS_WEIGHT * (f64::from(missing.min(4)) * (1.0 - self.loss) - self.loss);
        let fewest = COPIES.iter().filter(|(_, comes)| self.loss > *comes).count() as u8;
        let most = COPIES.iter().filter(|(goes, _)| self.loss >= *goes).count() as u8;
        self.copies = self.copies.clamp(2 + fewest, 2 + most);
    }

    /// Notes that a missing packet has come after all.
    pub fn count_late(&mut self) {
        self.loss = (self.loss - LOSS_WEIGHT).max(0.0);
    }

    /// None until a few packets have come.
    pub fn timing(&self) -> Option<Timing> {
        let delay = self.mean + 2.0 * self.deviation;
        (self.count >= 10.0).then_some(Timing { delay, copies: self.copies })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(jitter: f64, every: u32) -> Timing {
        let mut link = Punctuality::default();
        for packet in 1..3000 {
            let spike = if packet == 2990 { 2.0 } else { 0.0 };
            link.arrived(0.05 + jitter * f64::from(packet * 7 % 11) / 10.0 + spike);
            link.count(u32::from(packet % every == 0));
        }
        link.timing().unwrap()
    }

    #[test]
    fn it_allows_for_the_jitter_and_not_for_one_spike() {
        assert!((0.05..0.053).contains(&timing(0.0, 20).delay));
        assert!((0.09..0.1).contains(&timing(0.04, 20).delay));
    }

    #[test]
    fn more_loss_wants_more_copies() {
        assert_eq!([5000, 20, 6].map(|every| timing(0.0, every).copies), [2, 3, 4]);
    }
}
