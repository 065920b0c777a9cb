//! The host's settings, on their way to the next host of a mesh.

use super::{Session, Settings};
use crate::model::{Hooks, HostSettings};
use crate::roster::{CheckRules, Rules, SeatRules};
use crate::wire::MAX_RELIABLE_BYTES;

impl Settings {
    pub(super) fn of_host(&self) -> HostSettings {
        let Rules { seats, checks, max_reliable_bytes } = self.rules;
        HostSettings {
            seat_reach: seats.reach,
            keep_authority: seats.keep_authority,
            keep_seat: seats.keep_seat,
            speed_tolerance: checks.speed_tolerance,
            jump_distance: checks.jump_distance,
            hover_time: checks.hover_time,
            max_reliable_bytes,
            enforces_checks: checks.enforced,
            routes_through_host: self.routes_through_host,
            hooks: Hooks {
                teleport_validator: self.has_teleport_validator,
                property_validator: self.has_property_validator,
                avatars: false,
            },
        }
    }

    fn adopt(&mut self, host: &HostSettings) {
        self.routes_through_host = host.routes_through_host;
        self.rules = Rules {
            seats: SeatRules {
                reach: host.seat_reach,
                keep_authority: host.keep_authority,
                keep_seat: host.keep_seat,
            },
            checks: CheckRules {
                speed_tolerance: host.speed_tolerance,
                jump_distance: host.jump_distance,
                hover_time: host.hover_time,
                enforced: host.enforces_checks,
            },
            max_reliable_bytes: host.max_reliable_bytes.min(MAX_RELIABLE_BYTES),
        };
    }
}

impl Session {
    /// The settings, if this peer has taken over some of them from another host since the last call.
    /// The caller must make them its own before it next configures the peer.
    pub fn poll_inherited_settings(&mut self) -> Option<Settings> {
        std::mem::take(&mut self.has_inherited_settings).then_some(self.settings)
    }

    /// For a peer that is about to become the host of a game under way.
    pub(super) fn inherit_settings(&mut self) {
        if let Some(host) = self.roster.inherit_settings() {
            self.has_inherited_settings = true;
            self.configure_peer(|settings| settings.adopt(&host));
        }
    }
}
