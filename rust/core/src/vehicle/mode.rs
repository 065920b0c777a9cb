//! Who simulates a vehicle and who works its controls, as one peer sees it.

use super::driving::{DriverEnd, ServerEnd};
use super::publishing::Publisher;
use super::{Pilot, Replica};
use crate::model::VehicleId;

/// A vehicle's mode on one peer, with all the state that belongs to it.
#[derive(Debug)]
pub(super) enum Mode {
    /// Simulated here, and driven here or by nobody.
    Own(Box<Publisher>),
    /// Simulated here, with another peer's controls.
    Commanded(Box<Publisher>, Box<ServerEnd>),
    /// Simulated and driven elsewhere.
    Replica(Box<Replica>),
    /// Simulated by the server and driven here, ahead of it by local physics.
    Predicted(Box<Replica>, Box<DriverEnd>),
    /// Simulated by the server and driven here, ahead of it by the game's step function.
    Stepped(Box<Replica>, Box<DriverEnd>),
}

/// A reason for a vehicle to change its mode.
#[derive(Debug)]
pub(super) enum Transition {
    /// This peer simulates it from now on, starting afresh.
    Simulate,
    /// Another peer does, and this replica follows that.
    Follow(Box<Replica>),
    /// Its controls cross the network from now on, with this peer at one end.
    Connect,
    /// They no longer do.
    Disconnect,
    /// The game has given it a step function, or taken that away.
    Refit,
}

impl Default for Mode {
    fn default() -> Self {
        Self::Own(Box::default())
    }
}

impl Mode {
    /// The mode that `transition` leads to.
    pub fn after(self, transition: Transition, has_step_function: bool) -> Self {
        use Mode::{Commanded, Own, Predicted, Stepped};
        let driven = if has_step_function { Stepped } else { Predicted };
        match (transition, self) {
            (Transition::Simulate, old) => {
                let mut publisher = Publisher::default();
                publisher.set_carrier(old.replica().and_then(|it| it.path().carrier));
                Own(Box::new(publisher))
            }
            (Transition::Follow(replica), _) => Self::Replica(replica),
            (Transition::Connect, Own(it) | Commanded(it, _)) => Commanded(it, Box::default()),
            (Transition::Connect, Self::Replica(it) | Predicted(it, _) | Stepped(it, _)) => {
                driven(it, Box::default())
            }
            (Transition::Disconnect, Commanded(it, _)) => Own(it),
            (Transition::Disconnect, Predicted(it, _) | Stepped(it, _)) => Self::Replica(it),
            (Transition::Refit, Predicted(it, end) | Stepped(it, end)) => driven(it, end),
            (Transition::Disconnect | Transition::Refit, unchanged) => unchanged,
        }
    }

    /// Who works the controls of a vehicle that is simulated elsewhere. They do nothing to one that
    /// is held on the server, so that is followed like any other.
    pub fn pilot(&self) -> Pilot {
        match self {
            Self::Predicted(replica, end) if !replica.is_held() => {
                if end.is_idle() {
                    Pilot::Idle
                } else {
                    Pilot::Local
                }
            }
            Self::Stepped(replica, _) if !replica.is_held() => Pilot::Stepped,
            _ => Pilot::Remote,
        }
    }

    /// The ledger's number of the vehicle that its poses are relative to.
    pub fn carrier(&self) -> Option<VehicleId> {
        self.publisher().and_then(Publisher::carrier).or_else(|| self.replica()?.path().carrier)
    }

    /// Whether its controls cross the network, with this peer at one end.
    pub fn is_connected(&self) -> bool {
        !matches!(self, Self::Own(_) | Self::Replica(_))
    }

    /// Some while it is simulated here.
    pub fn publisher(&self) -> Option<&Publisher> {
        let (Self::Own(it) | Self::Commanded(it, _)) = self else { return None };
        Some(it)
    }

    /// Some while it is simulated here.
    pub fn publisher_mut(&mut self) -> Option<&mut Publisher> {
        let (Self::Own(it) | Self::Commanded(it, _)) = self else { return None };
        Some(it)
    }

    /// Some while it is simulated elsewhere.
    pub fn replica(&self) -> Option<&Replica> {
        let (Self::Replica(it) | Self::Predicted(it, _) | Self::Stepped(it, _)) = self else {
            return None;
        };
        Some(it)
    }

    /// Some while it is simulated elsewhere.
    pub fn replica_mut(&mut self) -> Option<&mut Replica> {
        let (Self::Replica(it) | Self::Predicted(it, _) | Self::Stepped(it, _)) = self else {
            return None;
        };
        Some(it)
    }

    /// Some while this peer drives it ahead of the server.
    pub fn driver_end(&self) -> Option<&DriverEnd> {
        let (Self::Predicted(_, end) | Self::Stepped(_, end)) = self else { return None };
        Some(end)
    }

    /// Some while this peer drives it ahead of the server.
    pub fn driver_end_mut(&mut self) -> Option<&mut DriverEnd> {
        let (Self::Predicted(_, end) | Self::Stepped(_, end)) = self else { return None };
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seat_under_server_authority_comes_and_goes_without_changing_who_simulates() {
        let server = Mode::default().after(Transition::Connect, true);
        assert!(matches!(server, Mode::Commanded(..)));
        assert!(matches!(server.after(Transition::Disconnect, true), Mode::Own(_)));

        let client = Mode::default().after(Transition::Follow(Box::default()), false);
        let client = client.after(Transition::Refit, true).after(Transition::Connect, false);
        assert_eq!(client.pilot(), Pilot::Local);
        let client = client.after(Transition::Refit, true);
        assert_eq!(client.pilot(), Pilot::Stepped);
        assert!(matches!(client.after(Transition::Disconnect, true), Mode::Replica(_)));
    }
}
