//! Telling who has sent something, on a transport that takes the sender's word for that.
//!
//! Such a transport still delivers to the right peer. So this peer sends each other a random number,
//! its *secret* for that peer, and takes only what ends in it. A receiver asks for that, and every sender
//! obliges, so the two ends of a connection need not agree on whether their transport can be trusted.

use sha2::{Digest, Sha256};

use super::Lane;
use super::allowance::Allowance;
use crate::model::{DropReason, LocalTime};
use crate::wire::{Message, Secret};

/// The most answers a second to what cannot be verified. More would let one peer flood another through this.
const MAX_ANSWER_RATE: f64 = 200.0;

/// Makes secrets that nobody can guess who does not know its seed.
#[derive(Debug)]
pub(super) struct Mint {
    state: [u8; 32],
}

impl Mint {
    pub fn new(seed: [u8; 32]) -> Self {
        Self { state: seed }
    }

    pub fn next_secret(&mut self) -> Secret {
        let hash =
            |purpose: u8| Sha256::new_with_prefix(self.state).chain_update([purpose]).finalize();
        let secret = hash(0);
        self.state = hash(1).into();
        std::array::from_fn(|index| secret[index])
    }
}

/// The secrets between this peer and one other.
#[derive(Debug, Default)]
pub(super) struct Secrets {
    /// What the other must show, unless the transport vouches for it.
    ours: Option<Secret>,
    /// What the other has asked to be shown.
    theirs: Option<Secret>,
    answers: Allowance,
}

impl Secrets {
    pub fn asking_for(ours: Option<Secret>) -> Self {
        Self { ours, ..Self::default() }
    }

    /// Adds to a packet or message what its receiver wants to see.
    pub fn seal(&self, lane: Lane, bytes: &mut Vec<u8>) {
        if lane == Lane::Unreliable || !Message::is_secret(bytes) {
            bytes.extend(self.theirs.iter().flatten());
        }
    }

    /// Checks what has come in the other's name, and gives its content. There is none if it was a step
    /// of the exchange. `answer` sends that peer a message.
    pub fn verify<'a>(
        &mut self,
        lane: Lane,
        bytes: &'a [u8],
        now: LocalTime,
        answer: impl FnOnce(&Message),
    ) -> Result<Option<&'a [u8]>, DropReason> {
        let mut offered = None;
        if lane == Lane::Reliable && Message::is_secret(bytes) {
            let Message::Secret { asked, shown } = Message::decode(bytes)? else {
                return Err(DropReason::Malformed);
            };
            if self.ours.is_none() || self.ours == shown {
                if std::mem::replace(&mut self.theirs, asked) != asked {
                    self.answer(asked, now, answer);
                }
                return Ok(None);
            }
            offered = asked;
        } else if let Some(content) = self.ours.map_or(Some(bytes), |it| bytes.strip_suffix(&it)) {
            return Ok(Some(content));
        }
        // The real peer may not know the secret yet. Only it gets the answer, whoever has sent this.
        if lane == Lane::Reliable {
            self.answer(offered, now, answer);
        }
        Err(DropReason::Unverified)
    }

    fn answer(&mut self, shown: Option<Secret>, now: LocalTime, send: impl FnOnce(&Message)) {
        if self.answers.take(1.0, MAX_ANSWER_RATE, MAX_ANSWER_RATE, now) {
            send(&Message::Secret { asked: self.ours, shown });
        }
    }
}
