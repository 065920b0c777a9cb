//! Acting on what the core says has happened to a vehicle.

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Contact, Crash, Crossing, Event, PeerId, Problem, Verdict};

use super::VehicleReplica;
use crate::bridge::convert::to_godot;
use crate::bridge::{Attachment, Reliable};
use crate::nodes::VehicleNetwork;
use crate::nodes::gate::ReplicaGate;
use crate::nodes::validator::Validator;

impl VehicleReplica {
    pub(in crate::nodes) fn handle_event(
        attachment: &Attachment,
        event: Event,
        network: &Gd<VehicleNetwork>,
    ) {
        if !attachment.has_body() || !attachment.node().is_instance_valid() {
            return;
        }
        let replica = Self::of(attachment);
        match event {
            Event::Authority(_, peer) => attachment.set_authority(peer),
            Event::Abandoned(_) => attachment.rest_controls(),
            Event::Restarted(_) => attachment.restore_reliable(),
            Event::DriverChanged(_, from, to) => {
                // A parked car may have been put to sleep, and no engine force would wake it.
                attachment.wake();
                replica.signals().driver_changed().emit(from, to)
            }
            Event::AuthorityChanged(_, from, to) => {
                replica.signals().authority_changed().emit(from, to)
            }
            Event::SeatRefused(_, reason) => replica.signals().seat_refused().emit(reason as i32),
            Event::Teleported(_) => attachment.tell_jump(|| replica.signals().teleported().emit()),
            Event::Collided(
                _,
                contact @ Contact { other, position, normal, closing_speed, .. },
            ) => {
                attachment.pass_on_crash(contact);
                let other = InstanceId::try_from_i64(other as i64)
                    .and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
                replica.signals().collided().emit(
                    other.as_ref(),
                    attachment.origin().to_godot(position),
                    to_godot(normal),
                    closing_speed,
                );
            }
            Event::TeleportAsked(_, peer, pose) => {
                let to = attachment.origin().transform(&pose, DVec3::ZERO);
                let verdict = Validator::TELEPORT.ask(network, vslice![peer, replica, to]);
                attachment.ask(|session, handle, now| session.judge_teleport(handle, verdict, now));
            }
            Event::Value { client, name, bytes, .. } => attachment
                .with_reliable(name, |property| {
                    receive_value(attachment, property, (client, bytes), network)
                }),
            Event::Violation { peer, violation, first, .. } => {
                if first {
                    godot_warn!(
                        "{}: as peer {peer} reports it, it {violation}.",
                        crate::describe(&replica.clone().upcast())
                    );
                }
                network.signals().violation().emit(peer, &replica, violation as i32);
            }
            Event::Terms(_, terms) => replica.clone().bind_mut().inherit(terms),
            Event::Crossed(_, Crossing { gate, time, is_forwards }) => {
                let gate = attachment
                    .gate(gate)
                    .and_then(|id| Gd::<ReplicaGate>::try_from_instance_id(id).ok());
                gate.inspect(|gate| gate.signals().crossed().emit(&replica, time, is_forwards));
            }
            Event::Crashed(_, second, Crash { time, position, closing_speed }) => {
                let Some(second) = attachment.other(second) else { return };
                let (second, position) =
                    (Self::of(&second), attachment.origin().to_godot(position));
                network.signals().crash_confirmed().emit(
                    &replica,
                    &second,
                    time,
                    position,
                    closing_speed,
                );
            }
            Event::Impulse(_, number, impulse) => attachment.apply_impulse(Some(number), impulse),
            Event::Lagging(_, is_lagging) => replica.signals().lagging_changed().emit(is_lagging),
            Event::HostChanged(..) => {}
            // It is no error, since a player may linger on a screen of results.
            Event::Problem(_, problem @ Problem::Outdated) => {
                godot_warn!("{}: {problem}.", crate::describe(&replica.upcast()));
            }
            Event::Problem(_, problem) if problem.is_accident() => {
                crate::complain(&replica.upcast(), problem)
            }
            Event::Problem(_, problem) => {
                Self::complain_once(&replica, &problem.to_string(), problem)
            }
        }
    }
}

/// On the host, a value that a `client` offers must first be allowed.
fn receive_value(
    attachment: &Attachment,
    property: &Reliable,
    (client, bytes): (Option<PeerId>, Vec<u8>),
    network: &Gd<VehicleNetwork>,
) {
    let mut value = property.decode(&bytes);
    if let Some(client) = client {
        let verdict = value.as_ref().map_or(Verdict::Refused, |value| {
            let arguments = vslice![client, *attachment.node(), property.path, *value];
            Validator::PROPERTY.ask(network, arguments)
        });
        let offer = (client, property.listing().name, bytes);
        attachment.ask(|session, handle, now| session.judge_value(handle, offer, verdict, now));
        value.take_if(|_| matches!(verdict, Verdict::Refused | Verdict::Unable));
    }
    value.inspect(|value| property.set(value));
}
