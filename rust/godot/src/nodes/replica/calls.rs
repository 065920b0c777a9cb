//! The calls that a game makes on a `VehicleReplica`.

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Handle, Impulse, LocalTime, NOBODY, USUAL_HOST};
use vehicle_replica_core::session::Session;

use super::VehicleReplica;
use crate::bridge::convert::to_core;
use crate::bridge::{Attachment, WheelState};
use crate::mistakes;
use crate::nodes::VehicleNetwork;
use crate::nodes::ghost::ReplicaGhost;
use crate::resources::ReplicaState;

#[godot_api(secondary)]
impl VehicleReplica {
    /// With [constant MANUAL] integration, call this first in the body's `_integrate_forces`, on
    /// every peer. A second call in one tick does nothing.
    #[func(gd_self)]
    fn integrate(this: Gd<Self>, mut state: Gd<PhysicsDirectBodyState3D>) {
        if let Some(attachment) = Self::attachment(&this) {
            attachment.integrate(&mut state);
        }
    }

    /// Puts the body at the global `transform` on every peer, with no sweep or blend, and stops its
    /// spin. The vehicle's authority may call it, and the host may for any vehicle.
    #[func(gd_self)]
    fn teleport(
        this: Gd<Self>,
        transform: Transform3D,
        #[opt(default = Vector3::ZERO)] linear_velocity: Vector3,
    ) {
        Self::attempt(this.clone(), "teleport", |attachment| {
            let result = attachment.teleport(&transform, linear_velocity)?;
            if result.is_ok() && attachment.poll_urgent_jump() {
                attachment.tell_jump(|| this.signals().teleported().emit());
            }
            Some(result)
        });
    }

    /// Like the body's own, for a blast or a kick. The host may call it for any vehicle, and the authority
    /// for its own. It shows at once here, and acts exactly once on the real vehicle.
    #[func(gd_self)]
    fn apply_impulse(
        this: Gd<Self>,
        impulse: Vector3,
        #[opt(default = Vector3::ZERO)] position: Vector3,
    ) {
        let impulse = Impulse { push: to_core(impulse), position: to_core(position) };
        Self::attempt(this, "apply_impulse", |attachment| attachment.give_impulse(impulse));
    }

    /// Where the vehicle really was at a [method VehicleNetwork.get_world_time] in the last 5 s, on any
    /// peer. It is null before that, or before this peer first heard of the vehicle.
    #[func(gd_self)]
    fn get_state_at(this: Gd<Self>, time: f64) -> Option<Gd<ReplicaState>> {
        if !time.is_finite() {
            let problem = format!(
                "get_state_at({time}) gives null. Pass a time from VehicleNetwork.get_world_time()"
            );
            Self::complain_once(&this, "get_state_at", problem);
            return None;
        }
        Self::attachment(&this)?.state_at(time).map(Gd::from_object)
    }

    /// Asks the host for the driver's seat. The answer is [signal driver_changed] or
    /// [signal seat_refused].
    #[func(gd_self)]
    fn request_driver_seat(this: Gd<Self>) {
        Self::use_seat(this, "request_driver_seat", true);
    }

    /// Gets out, if this peer drives. It goes on simulating the vehicle for a while, and then the
    /// host does.
    #[func(gd_self)]
    fn leave_driver_seat(this: Gd<Self>) {
        Self::use_seat(this, "leave_driver_seat", false);
    }

    /// Host only. Seats `peer`, whatever the lock and the distance. 0 empties the seat.
    #[func(gd_self)]
    fn assign_driver(this: Gd<Self>, peer: i32) {
        Self::assign(this, "assign_driver", peer, true, |session, handle, now| {
            session.assign_driver(handle, peer, now)
        });
    }

    /// Host only. Has `peer` simulate the vehicle with nobody in its seat, as for an AI car.
    #[func(gd_self)]
    fn assign_authority(this: Gd<Self>, peer: i32) {
        let host = Self::attachment(&this)
            .and_then(|it| it.ask(|session, _, _| session.register().host()));
        if peer != host.unwrap_or(USUAL_HOST) && this.bind().authority_mode == Self::SERVER {
            return Self::complain_once(&this, "assign_authority", mistakes::SERVED_ELSEWHERE);
        }
        Self::assign(this, "assign_authority", peer, false, |session, handle, _| {
            session.assign_authority(handle, peer)
        });
    }

    /// The peer in the driver's seat, or 0.
    #[func(gd_self)]
    fn get_driver(this: Gd<Self>) -> i32 {
        Self::attachment(&this)
            .and_then(|attachment| attachment.ask(|session, handle, _| session.driver(handle)))
            .unwrap_or(0)
    }

    /// Whether this peer is the driver. Read [Input] only while it is.
    #[func(gd_self)]
    fn is_driven_here(this: Gd<Self>) -> bool {
        Self::attachment(&this)
            .and_then(|attachment| {
                attachment.ask(|session, handle, _| session.is_driven_here(handle))
            })
            .unwrap_or(false)
    }

    /// The state of the body's [VehicleWheel3D] number `index`, in tree order, or null past the
    /// last. On a replica it is the authority's, so effects need only this one call.
    #[func(gd_self)]
    fn get_wheel(this: Gd<Self>, index: i32) -> Option<Gd<WheelState>> {
        let Some(attachment) = Self::attachment(&this) else {
            return ReplicaGhost::above(&this)?.bind().get_wheel(index);
        };
        attachment.wheel(index.try_into().ok()?).map(WheelState::create)
    }

    /// Diagnostics, whose keys may change between releases: `offset` and `snapshot_age` in seconds,
    /// `error` in metres, `local_weight`, `collision_likelihood`, `snapshots` and `bytes`; on the
    /// server also `commanded_ticks`, and `late_controls` among them.
    #[func(gd_self)]
    fn get_stats(this: Gd<Self>) -> VarDictionary {
        let stats = Self::attachment(&this)
            .and_then(|attachment| {
                attachment.ask(|session, handle, now| session.vehicle_stats(handle, now))
            })
            .unwrap_or_default();
        vdict! {
            "offset" => stats.replica.offset,
            "snapshot_age" => stats.replica.snapshot_age,
            "error" => stats.replica.error,
            "local_weight" => stats.replica.local_weight,
            "collision_likelihood" => stats.collision_likelihood,
            "snapshots" => stats.snapshots as i64,
            "bytes" => stats.bytes as i64,
            "commanded_ticks" => stats.commanded_ticks as i64,
            "late_controls" => stats.late_controls as i64,
        }
    }
}

impl VehicleReplica {
    /// Makes one of the game's calls, and says once why if it does nothing.
    fn attempt<E: std::fmt::Display>(
        this: Gd<Self>,
        call: &str,
        action: impl FnOnce(&Attachment) -> Option<Result<(), E>>,
    ) {
        Self::join(this.clone());
        let problem = match Self::attachment(&this).and_then(|attachment| action(&attachment)) {
            Some(Ok(())) => return,
            Some(Err(problem)) => problem.to_string(),
            None if crate::editor::is_running() => "it works only in a running game. Check Engine.is_editor_hint() in a tool script".into(),
            None => "the node has not joined a network. Call it once the node, its body and a VehicleNetwork are in the tree".into(),
        };
        let problem = format!("{call}() did nothing: {problem}");
        // The same mistake with another peer's id is no new one.
        let topic = problem.replace(|it: char| it.is_ascii_digit() || it == '-', "");
        Self::complain_once(&this, &topic, problem);
    }

    fn use_seat(this: Gd<Self>, call: &str, enter: bool) {
        Self::attempt(this, call, |attachment| {
            attachment
                .call(|session, handle, now| session.use_seat(handle, enter, now))
                .map(Ok::<(), String>)
        });
    }

    fn assign<E: ToString>(
        this: Gd<Self>,
        call: &str,
        peer: i32,
        may_be_nobody: bool,
        action: impl FnOnce(&mut Session, Handle, LocalTime) -> Result<(), E>,
    ) {
        // The game may have heard of the peer before the network has.
        if this.is_inside_tree() && !crate::editor::is_running() {
            VehicleNetwork::find_hub(&this.clone().upcast());
        }
        Self::attempt(this, call, |attachment| {
            attachment.pass_newcomers_settings();
            attachment.call(|session, handle, now| {
                if session.is_host() && !(session.is_connected(peer) || may_be_nobody && peer == NOBODY) {
                    return Err(format!("peer {peer} is not connected. Pass the host's id, or one from multiplayer.get_peers()"));
                }
                action(session, handle, now).map_err(|problem| problem.to_string())
            })
        });
    }
}
