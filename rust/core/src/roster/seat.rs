//! Who drives a vehicle and who simulates it, as the host decides.

use crate::model::{NOBODY, PeerId, PlayerKey, Refusal};

/// The host's numbers for seats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeatRules {
    /// How near an avatar must be to get in, in metres.
    pub reach: f64,
    /// How long a driver who gets out goes on simulating the vehicle, in seconds.
    pub keep_authority: f64,
    /// How long the seat of a driver who has disconnected is kept, in seconds.
    pub keep_seat: f64,
}

impl Default for SeatRules {
    fn default() -> Self {
        Self { reach: 15.0, keep_authority: 20.0, keep_seat: 60.0 }
    }
}

/// Where the one who asks for a seat is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    /// The game registers no avatars.
    Anywhere,
    /// It does, but not for this peer.
    Unknown,
    /// This many metres from the vehicle.
    Away(f64),
}

/// One vehicle's driver's seat.
#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    /// The peer at the wheel, or [`NOBODY`].
    pub driver: PeerId,
    /// The peer that simulates the vehicle. A change that leaves [`NOBODY`] here means the host.
    pub authority: PeerId,
    /// When a vehicle whose driver got out goes to the host.
    returns_at: Option<f64>,
    /// The key of the player that it is kept for, and until when.
    kept: Option<(PlayerKey, f64)>,
    /// The absent peer that gets the vehicle if it turns up, and whether as its driver.
    awaited: Option<(PeerId, bool)>,
}

/// When a seat's vehicle goes to the host, and the player that it is kept for with the end of that.
pub(super) type Timers = (Option<f64>, Option<(PlayerKey, f64)>);

impl Seat {
    /// A seat with nothing pending.
    pub fn new(driver: PeerId, authority: PeerId) -> Self {
        Self { driver, authority, returns_at: None, kept: None, awaited: None }
    }

    pub(super) fn timers(&self) -> Timers {
        (self.returns_at, self.kept)
    }

    pub(super) fn set_timers(&mut self, timers: Timers) {
        (self.returns_at, self.kept) = timers;
    }

    /// `peer` asks to get in.
    pub fn request(
        &mut self,
        peer: PeerId,
        locked: bool,
        whereabouts: Whereabouts,
        rules: &SeatRules,
    ) -> Result<(), Refusal> {
        match whereabouts {
            _ if self.driver == peer => return Ok(()),
            _ if locked => return Err(Refusal::Locked),
            _ if self.driver != NOBODY || self.kept.is_some() => return Err(Refusal::Taken),
            Whereabouts::Unknown => return Err(Refusal::NoAvatar),
            Whereabouts::Away(distance) if distance > rules.reach || distance.is_nan() => {
                return Err(Refusal::TooFar);
            }
            _ => *self = Self::new(peer, peer),
        }
        Ok(())
    }

    /// Empties the seat. Whoever drove goes on simulating the vehicle for a while.
    pub fn vacate(&mut self, now: f64, rules: &SeatRules) {
        (self.kept, self.awaited) = (None, None);
        if std::mem::replace(&mut self.driver, NOBODY) != NOBODY {
            self.returns_at = Some(now + rules.keep_authority);
        }
    }

    /// `peer` has disconnected. If it drove and has a `key`, the seat is kept for it.
    pub fn disconnect(
        &mut self,
        peer: PeerId,
        key: Option<PlayerKey>,
        now: f64,
        rules: &SeatRules,
    ) {
        self.awaited.take_if(|(awaited, _)| *awaited == peer);
        if self.driver == peer {
            let kept = key.map(|key| (key, now + rules.keep_seat));
            *self = Self { kept, ..Self::new(NOBODY, NOBODY) };
        } else if self.authority == peer {
            (self.authority, self.returns_at) = (NOBODY, None);
        }
    }

    /// The same for a `peer` that may still turn up.
    pub fn wait_for(&mut self, peer: PeerId, key: Option<PlayerKey>, now: f64, rules: &SeatRules) {
        let is_driver = self.driver == peer;
        if is_driver || self.authority == peer {
            self.disconnect(peer, key, now, rules);
            self.awaited = (self.driver == NOBODY).then_some((peer, is_driver));
        }
    }

    /// Whether it waits for any peer.
    pub(super) fn is_awaited(&self) -> bool {
        self.awaited.is_some()
    }

    /// Whether it waits for `peer`.
    pub(super) fn awaits(&self, peer: PeerId) -> bool {
        self.awaited.is_some_and(|(awaited, _)| awaited == peer)
    }

    /// `peer` has turned up, and gets the vehicle unless another has meanwhile.
    pub fn welcome(&mut self, peer: PeerId) {
        if let Some((_, is_driver)) = self.awaited.take_if(|(awaited, _)| *awaited == peer) {
            *self = Self::new(if is_driver { peer } else { NOBODY }, peer);
        }
    }

    /// The player with `key` is `peer` now, and gets back a seat that was kept.
    pub fn recognise(&mut self, peer: PeerId, key: PlayerKey) {
        if self.kept.is_some_and(|(kept, _)| kept == key) {
            *self = Self::new(peer, peer);
        }
    }

    /// Whether [`Seat::advance`] has anything to do.
    pub fn is_due(&self, now: f64) -> bool {
        self.returns_at
            .into_iter()
            .chain(self.kept.as_ref().map(|kept| kept.1))
            .any(|time| now >= time)
    }

    /// Lets the time pass.
    pub fn advance(&mut self, now: f64) {
        self.kept.take_if(|(_, until)| now >= *until);
        if self.returns_at.take_if(|time| now >= *time).is_some() {
            self.authority = NOBODY;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: SeatRules = SeatRules { reach: 15.0, keep_authority: 20.0, keep_seat: 60.0 };

    fn ask(seat: &mut Seat, peer: PeerId) -> Result<(), Refusal> {
        seat.request(peer, false, Whereabouts::Anywhere, &RULES)
    }

    #[test]
    fn each_refusal_has_its_reason() {
        let mut seat = Seat::new(NOBODY, 1);
        assert_eq!(seat.request(2, true, Whereabouts::Anywhere, &RULES), Err(Refusal::Locked));
        assert_eq!(seat.request(2, false, Whereabouts::Unknown, &RULES), Err(Refusal::NoAvatar));
        assert_eq!(seat.request(2, false, Whereabouts::Away(15.1), &RULES), Err(Refusal::TooFar));
        assert_eq!(seat.request(2, false, Whereabouts::Away(14.9), &RULES), Ok(()));
        assert_eq!(ask(&mut seat, 3), Err(Refusal::Taken));
        assert_eq!((seat.driver, seat.authority), (2, 2));
    }

    #[test]
    fn a_driver_who_gets_out_keeps_the_car_unless_someone_gets_in() {
        let mut seat = Seat::new(2, 2);
        seat.vacate(100.0, &RULES);
        let mut taken = seat.clone();
        seat.advance(119.9);
        assert_eq!((seat.driver, seat.authority), (NOBODY, 2));
        seat.advance(120.0);
        assert_eq!(seat.authority, NOBODY);
        ask(&mut taken, 3).unwrap();
        taken.advance(500.0);
        assert_eq!(taken, Seat::new(3, 3));
    }

    #[test]
    fn an_absent_peer_gets_its_vehicle_unless_another_has_got_in() {
        let mut seat = Seat::new(2, 2);
        seat.wait_for(2, None, 0.0, &RULES);
        let mut taken = seat.clone();
        ask(&mut taken, 3).unwrap();
        seat.welcome(2);
        taken.welcome(2);
        assert_eq!([seat, taken], [Seat::new(2, 2), Seat::new(3, 3)]);
    }

    #[test]
    fn a_driver_stays_seated_when_the_peer_that_simulates_the_car_goes() {
        for go in [Seat::disconnect, Seat::wait_for] {
            let mut seat = Seat::new(2, 3);
            go(&mut seat, 3, Some(PlayerKey::of("ada")), 0.0, &RULES);
            seat.welcome(3);
            assert_eq!(seat, Seat::new(2, NOBODY));
        }
    }

    #[test]
    fn a_seat_is_kept_for_a_player_who_returns_in_time() {
        let mut seat = Seat::new(2, 2);
        seat.disconnect(2, Some(PlayerKey::of("ada")), 0.0, &RULES);
        assert_eq!((seat.driver, seat.authority), (NOBODY, NOBODY));
        seat.advance(59.0);
        seat.recognise(2, PlayerKey::of("someone else"));
        assert_eq!(ask(&mut seat, 2), Err(Refusal::Taken));
        let mut late = seat.clone();
        seat.recognise(7, PlayerKey::of("ada"));
        assert_eq!(seat, Seat::new(7, 7));
        late.advance(60.0);
        late.recognise(7, PlayerKey::of("ada"));
        assert_eq!(late, Seat::new(NOBODY, NOBODY));
    }
}
