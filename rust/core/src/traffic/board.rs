//! The host's decisions as notices, which reach every peer in order, late joiners too.

use std::collections::BTreeMap;

use super::{CarId, Flow, Status, scramble};
use crate::model::Notices;

/// The value of a car that is gone. Any other is the serial number of a physics vehicle.
const GONE: u64 = 0;

/// The name of a notice, and its value or none to take it down.
pub type Posting = (String, Option<u64>);

/// How a peer's traffic differs from the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// Its seed.
    #[error(
        "its seed is not the host's, so this peer has no traffic. Give every peer the same seed"
    )]
    Seed,
    /// Its lanes.
    #[error(
        "its lanes are not the host's, so this peer has no traffic. Give every peer the same lanes \
         in the same order, with the same speeds, densities and vehicle scenes"
    )]
    Lanes,
}

/// The notices of one traffic node: a heading that says what traffic it is, and one for each car
/// that is not in the flow.
#[derive(Debug, Default)]
pub struct Board {
    name: String,
    /// A digest of the seed, and one of the lanes.
    heading: [u32; 2],
}

impl Board {
    /// For the node that every peer knows as `key`.
    pub fn new(key: &str, seed: i64, flow: &Flow) -> Self {
        let name = scramble(&key.bytes().map(u64::from).collect::<Vec<_>>()) as u32;
        let heading = [scramble(&[seed as u64]) as u32, flow.digest() as u32];
        Self { name: format!("traffic {name:08x} "), heading }
    }

    /// The `vehicle_id` of the physics vehicle with this serial number.
    pub fn vehicle_key(&self, serial: u32) -> String {
        format!("{}{:04x} car {serial}", self.name, self.heading[1] as u16)
    }

    /// Whether its heading is up.
    pub fn is_posted(&self, notices: &Notices) -> bool {
        notices.under(&self.name).next() == Some(("", self.value()))
    }

    /// What the host posts to have the heading up, and nothing else.
    pub fn put_up(&self, notices: &Notices) -> Vec<Posting> {
        let mut postings = self.take_down(notices);
        postings.push((self.name.clone(), Some(self.value())));
        postings
    }

    /// What the host posts to take it all down.
    pub fn take_down(&self, notices: &Notices) -> Vec<Posting> {
        if self.name.is_empty() {
            return Vec::new();
        }
        notices.under(&self.name).map(|(rest, _)| (self.name.clone() + rest, None)).collect()
    }

    /// What the host posts to say what has become of a car.
    pub fn post(&self, id: CarId, status: Option<Status>) -> Posting {
        let value = status.map(|status| match status {
            Status::Physical(serial) => u64::from(serial) + 1,
            Status::Gone => GONE,
        });
        (format!("{}{}.{}", self.name, id.berth, id.trip), value)
    }

    /// The cars that are not in the flow. None while the host has no such traffic.
    pub fn read(&self, notices: &Notices) -> Result<Option<BTreeMap<CarId, Status>>, Mismatch> {
        let mut notices = notices.under(&self.name);
        match notices.next() {
            Some(("", heading)) if heading == self.value() => {}
            Some(("", heading)) if (heading >> 32) as u32 == self.heading[0] => {
                return Err(Mismatch::Lanes);
            }
            Some(("", _)) => return Err(Mismatch::Seed),
            _ => return Ok(None),
        }
        let car = |(name, value): (&str, u64)| {
            let (berth, trip) = name.split_once('.')?;
            let status =
                if value == GONE { Status::Gone } else { Status::Physical((value - 1) as u32) };
            Some((CarId { berth: berth.parse().ok()?, trip: trip.parse().ok()? }, status))
        };
        Ok(Some(notices.filter_map(car).collect()))
    }

    fn value(&self) -> u64 {
        u64::from(self.heading[0]) << 32 | u64::from(self.heading[1])
    }
}
