//! The transport, its peers and the host, coming and going.

use super::Session;
use crate::model::{Event, LocalTime, PeerId, Problem};
use crate::net::{Continuity, Net, Transport};
use crate::roster::Standing;

impl Session {
    /// Starts afresh on a transport, or offline. The ledger and the clock are cleared, and vehicles
    /// that were another peer's become the host's. A client is offline until its host has arrived.
    pub fn connect(&mut self, transport: Option<Transport>) {
        if let Err(problem) = self.net.connect(transport) {
            self.events.push(Event::Problem(None, problem));
        }
        self.follow_net(self.net.host(), self.last_tick().local);
    }

    /// The transport has a new peer.
    pub fn peer_arrived(&mut self, peer: PeerId) {
        self.with_net(self.last_tick().local, |net| net.note_arrival(peer));
    }

    /// A peer has disconnected. The host takes over its vehicles, and in a mesh a client the host's.
    pub fn peer_left(&mut self, peer: PeerId, now: LocalTime) {
        self.list_vehicles();
        let last_host = self.net.host();
        self.net.note_departure(peer, |heir| self.roster.can_inherit(heir), now);
        self.follow_net(last_host, now);
        let now = self.at(now);
        self.with_roster(|roster| roster.part_from(peer, now));
    }

    /// The game names the host. On the host of a game under way, that hands the game over.
    pub fn name_host(&mut self, host: PeerId, now: LocalTime) -> Result<(), Problem> {
        self.with_net(now, |net| net.name_host(host, now))?;
        self.hand_over(now);
        Ok(())
    }

    /// Hands the game to a successor, or takes it as that, once the two are ready.
    pub(super) fn hand_over(&mut self, now: LocalTime) {
        if !self.net.is_handing_over() {
            return;
        }
        // What has just been spawned may be hidden or locked, which the next host learns from its entry.
        self.list_vehicles();
        let last_host = self.net.host();
        self.net.hand_over(|heir| self.roster.can_inherit(heir), now);
        self.follow_net(last_host, now);
    }

    /// Tells the other peers that this one's network node is going away.
    pub fn say_goodbye(&mut self, now: LocalTime) {
        self.net.say_goodbye(now);
    }

    /// Calls the network, and follows any change of host that comes of that.
    pub(super) fn with_net<R>(&mut self, now: LocalTime, call: impl FnOnce(&mut Net) -> R) -> R {
        let last_host = self.net.host();
        let result = call(&mut self.net);
        self.follow_net(last_host, now);
        result
    }

    fn follow_net(&mut self, last_host: PeerId, now: LocalTime) {
        let Some(continuity) = self.net.poll_change() else { return };
        let (own_id, host, has_heirs) = (self.net.own_id(), self.net.host(), self.net.is_mesh());
        self.last_id = own_id.or(self.last_id);
        if continuity == Continuity::Kept && own_id == Some(host) {
            self.inherit_settings();
        }
        let now = self.at(now);
        self.with_roster(|roster| match continuity {
            Continuity::Kept => roster.change_host(host, now),
            Continuity::Lost => {
                roster.connect(own_id.map(|own_id| Standing { own_id, host, has_heirs }))
            }
        });
        self.roster.bequeath(self.settings.of_host());
        self.settle();
        if host != last_host {
            self.pass_rulings(now.world);
            self.events.push(Event::HostChanged(last_host, host));
        }
    }

    /// The host can only enforce its checks on what goes through it, and only withhold that.
    pub(super) fn pass_routing(&mut self) {
        self.net.set_relayed(
            self.settings.routes_through_host
                || self.settings.rules.checks.enforced
                || self.register().has_secrets(),
        );
    }
}
