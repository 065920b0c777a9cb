//! Which peers may see a vehicle.

use godot::prelude::*;
use vehicle_replica_core::model::Viewers;

use super::VehicleReplica;

#[godot_api(secondary)]
impl VehicleReplica {
    /// Host only. Says whether `peer` sees the vehicle while [member public_visibility] is off. As on a
    /// [MultiplayerSynchronizer], peer 0 stands for that property.
    #[func(gd_self)]
    fn set_visibility_for(mut this: Gd<Self>, peer: i32, visible: bool) {
        let is_host =
            Self::attachment(&this).and_then(|it| it.ask(|session, _, _| session.is_host()));
        let problem = match peer {
            _ if is_host == Some(false) => "only the host says who sees a vehicle. Call it there",
            ..0 => "no peer has a negative id. Pass one from multiplayer.get_peers(), or 0 for all",
            _ => {
                let mut node = this.bind_mut();
                node.fetch_viewers();
                match (peer, visible) {
                    (0, _) => node.public_visibility = visible,
                    (_, true) => _ = node.viewers.insert(peer),
                    (_, false) => _ = node.viewers.remove(&peer),
                }
                if node.viewers.len() <= Viewers::MAX_PEERS {
                    return node.pass_viewers();
                }
                node.viewers.remove(&peer);
                "too many peers are named. Pass false for those that have left"
            }
        };
        Self::complain_once(&this, problem, format!("set_visibility_for() did nothing: {problem}"));
    }
}

impl VehicleReplica {
    /// It does not wait for the next tick, as other settings do, since this frame may still send a snapshot.
    pub(super) fn pass_viewers(&self) {
        if let Some(attachment) = &self.attachment {
            let peers = self.viewers.clone();
            attachment.set_viewers(Viewers { is_restricted: !self.public_visibility, peers });
        }
    }

    /// Takes the core's, which are the last host's if this peer has just taken over.
    pub(super) fn fetch_viewers(&mut self) {
        if let Some(viewers) = self.attachment.as_ref().and_then(|it| it.viewers()) {
            (self.public_visibility, self.viewers) = (!viewers.is_restricted, viewers.peers);
        }
    }
}
