//! Which packets have come from one peer, and what to tell it of that.

use crate::model::DropReason;
use crate::wire::Ack;

/// An acknowledgement is in this many packets in a row, so that it is seldom lost.
const REPEATS: usize = 3;
/// After this many packets an acknowledgement does not wait, or it could not cover them all.
const PRESSING: u32 = 32;
/// The weight of one packet in the mean loss.
const LOSS_WEIGHT: f64 = 0.05;

/// Where a packet falls among those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// After all others, with this many missing before it.
    Newest { missing: u32 },
    /// After one that was sent later.
    Late,
}

/// The last 128 packets. In both masks, bit `n` stands for packet `highest - n`.
#[derive(Debug, Default)]
pub(super) struct Window {
    highest: Option<u16>,
    seen: u128,
    /// Those whose records were all used.
    used: u128,
    /// How far `highest` has moved on since the last header that went out, since the one before,
    /// and so on.
    unreported: [u32; REPEATS],
    /// How many more headers must acknowledge the last snapshot that has come.
    owed: usize,
    loss: f64,
}

impl Window {
    /// Notes a packet's arrival, unless it has come before or is too old to tell.
    pub fn admit(&mut self, sequence: u16) -> Result<Order, DropReason> {
        let ahead = self.highest.map_or(1, |highest| sequence.wrapping_sub(highest) as i16);
        let distance = u32::from(ahead.unsigned_abs());
        let order = if ahead > 0 {
            self.highest = Some(sequence);
            self.seen = self.seen.unbounded_shl(distance) | 1;
            self.used = self.used.unbounded_shl(distance);
            self.unreported = self.unreported.map(|count| count.saturating_add(distance));
            Order::Newest { missing: distance - 1 }
        } else {
            let bit = 1_u128.checked_shl(distance).ok_or(DropReason::Stale)?;
            if self.seen & bit != 0 {
                return Err(DropReason::Duplicate);
            }
            self.seen |= bit;
            Order::Late
        };
        // Before the first packet that came, the missing bits are of packets that never were. The
        // newest four may still come out of order.
        if self.seen >> 20 != 0 {
            let missing = f64::from(((self.seen >> 4) as u16).count_zeros()) / 16.0;
            self.loss += LOSS_WEIGHT * (missing - self.loss);
        }
        Ok(order)
    }

    /// Notes that all records of an admitted packet were used. Any other packet is not
    /// acknowledged, so that the sender does not build on it.
    pub fn acknowledge(&mut self, sequence: u16, has_snapshots: bool) {
        let behind = self.highest.map_or(0, |highest| highest.wrapping_sub(sequence));
        self.used |= 1_u128.unbounded_shl(behind.into());
        if has_snapshots {
            self.owed = REPEATS;
        }
    }

    /// The share of recent packets that have not come.
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Whether a packet should go out for the sake of its acknowledgement.
    pub fn is_pressing(&self) -> bool {
        self.owed > 0 && self.unreported[0] >= PRESSING
    }

    /// The acknowledgement for the next header.
    pub fn take_ack(&mut self) -> Option<Ack> {
        let count = self.unreported[REPEATS - 1].clamp(1, u128::BITS);
        self.unreported.rotate_right(1);
        self.unreported[0] = 0;
        self.owed = self.owed.checked_sub(1)?;
        let all = Ack::all(self.highest?, count);
        Some(Ack { used: self.used & all.used, ..all })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn receive(window: &mut Window, sequence: u16) {
        window.admit(sequence).unwrap();
        window.acknowledge(sequence, true);
    }

    #[test]
    fn an_acknowledgement_is_repeated_and_a_late_packet_fills_its_gap() {
        let mut window = Window::default();
        [65_535, 1].into_iter().for_each(|sequence| receive(&mut window, sequence));
        assert_eq!(window.take_ack(), Some(Ack { highest: 1, count: 3, used: 0b101 }));
        receive(&mut window, 0);
        assert_eq!(window.take_ack(), Some(Ack::all(1, 3)));
        assert_eq!(std::iter::from_fn(|| window.take_ack()).count(), 2);
    }

    #[test]
    fn a_packet_counts_once_and_only_within_the_window() {
        let mut window = Window::default();
        assert_eq!(window.admit(500), Ok(Order::Newest { missing: 0 }));
        assert_eq!(window.admit(373), Ok(Order::Late));
        assert_eq!(window.admit(373), Err(DropReason::Duplicate));
        assert_eq!(window.admit(372), Err(DropReason::Stale));
    }
}
