//! Which peers may see a vehicle.

use godot::prelude::*;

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
                match (peer, visible) {
                    (0, _) => node.public_visibility = visible,
                    (_, true) => _ = node.viewers.insert(peer),
                    (_, false) => _ = node.viewers.remove(&peer),
                }
                return node.pass_viewers();
            }
        };
        Self::complain_once(&this, problem, format!("set_visibility_for() did nothing: {problem}"));
    }
}

impl VehicleReplica {
    /// It does not wait for the next tick, as other settings do, since this frame may still send a snapshot.
    pub(super) fn pass_viewers(&self) {
        let viewers = (!self.public_visibility).then(|| self.viewers.clone());
        self.attachment.iter().for_each(|attachment| attachment.set_viewers(&viewers));
    }
}
