//! Which of the vehicles that a peer drives is its player's own car.
//!
//! A peer is the driver of all that it spawns with `starts_with_driver` on, and getting into one car
//! does not leave another. So there may be several to choose from.

use std::cmp::Reverse;

use crate::model::{Config, Hull, LocalTime};

/// What a peer's being the driver of a vehicle is worth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Driving {
    /// Whether the body is a person's or a passenger's, and so no car.
    is_person: bool,
    /// Whether it has controls or a visual, unlike a ball or a crate.
    is_steered: bool,
}

impl Driving {
    /// For a vehicle that this peer is the driver of.
    pub fn new(config: &Config, hull: &Hull, is_passenger: bool) -> Self {
        let is_upright = hull.half_size.y > hull.half_size.x.max(hull.half_size.z);
        Self {
            is_person: is_passenger || is_upright,
            is_steered: config.control_count > 0 || config.has_visual,
        }
    }
}

/// A vehicle's claim to be the player's car. The greatest wins, field by field.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Claim {
    /// So the car that a player has just left stays theirs while they walk.
    is_car: bool,
    is_driven: bool,
    /// None if the peer has been its driver from the spawn.
    entered: Option<LocalTime>,
    is_steered: bool,
    /// The first to spawn wins a tie.
    number: Reverse<u32>,
}

/// The player's car, which stays so until another has a better claim.
#[derive(Debug, Default)]
pub(super) struct Player {
    car: Option<Claim>,
}

impl Player {
    /// The number of the player's car.
    pub fn car(&self) -> Option<u32> {
        self.car.map(|claim| claim.number.0)
    }

    /// Notes that this peer drives a vehicle, whose seat it has `entered` if that was in play.
    pub fn drive(&mut self, number: u32, driving: Driving, entered: Option<LocalTime>) {
        let Driving { is_person, is_steered } = driving;
        let number = Reverse(number);
        let claim = Claim { is_car: !is_person, is_driven: true, entered, is_steered, number };
        if self.car.is_none_or(|car| car.number == number || claim > car) {
            self.car = Some(claim);
        }
    }

    /// Notes that this peer does not drive a vehicle.
    pub fn leave(&mut self, number: u32) {
        if let Some(car) = &mut self.car
            && car.number.0 == number
        {
            car.is_driven = false;
        }
    }
}
