//! Sharing too few bytes among the peers.
//!
//! A record is worth the square of its urgency, as a replica's error grows with the square of its wait.
//! One *price* of a byte holds for all peers. A record goes if it is worth its bytes, and a packet if its
//! records are worth its headers too. So packets grow fewer and fuller, and far vehicles give way to near ones.

use super::uplink::FRAMING_BYTES;

/// The usual size of a record, and of all that a packet has besides. The cap makes up for errors in these.
const RECORD_BYTES: f64 = 20.0;
const PACKET_BYTES: f64 = FRAMING_BYTES + 14.0;
/// The urgencies among which the price is sought, and how often their ratio is halved.
const URGENCIES: [f64; 2] = [0.01, 1000.0];
const HALVINGS: usize = 12;

/// What is due for one peer.
pub(super) struct Demand<U> {
    /// Of its records, the most urgent first.
    pub urgencies: U,
    /// The most bytes that its own cap allows.
    pub budget: f64,
}

impl<U: Iterator<Item = f64>> Demand<U> {
    /// How many records are worth sending if one with the urgency of `bar` is just worth its bytes.
    pub fn count_above(self, bar: f64) -> usize {
        let (mut count, mut gain) = (0, 0.0);
        for urgency in self.urgencies.take_while(|urgency| *urgency >= bar) {
            count += 1;
            gain += RECORD_BYTES * (urgency * urgency - bar * bar);
        }
        if gain >= PACKET_BYTES * bar * bar { count } else { 0 }
    }

    fn bytes_above(self, bar: f64) -> f64 {
        let budget = self.budget;
        match self.count_above(bar) {
            0 => 0.0,
            count => budget.min(PACKET_BYTES + count as f64 * RECORD_BYTES),
        }
    }
}

/// The price at which the `demands` just use up the `bytes`, as the urgency that a record must have.
/// It is 0 if all fit.
pub(super) fn bar<U: Iterator<Item = f64>>(
    demands: impl Iterator<Item = Demand<U>> + Clone,
    bytes: f64,
) -> f64 {
    let fits = |bar| demands.clone().map(|it| it.bytes_above(bar)).sum::<f64>() <= bytes;
    if bytes.is_infinite() || fits(0.0) {
        return 0.0;
    }
    let [mut low, mut high] = URGENCIES;
    for _ in 0..HALVINGS {
        let middle = (low * high).sqrt();
        *if fits(middle) { &mut high } else { &mut low } = middle;
    }
    low
}
