//! Acting on what the core says has happened to a vehicle.

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Contact, Event, HOST, PeerId};

use super::VehicleReplica;
use crate::bridge::convert::{self, to_godot};
use crate::bridge::{Attachment, Reliable};
use crate::nodes::VehicleNetwork;

impl VehicleReplica {
    pub(in crate::nodes) fn handle_event(
        attachment: &Attachment,
        event: Event,
        network: &Gd<VehicleNetwork>,
    ) {
        if !attachment.has_body() {
            return;
        }
        let replica = Self::of(attachment);
        match event {
            Event::Authority(_, peer) => attachment.set_authority(peer),
            Event::Abandoned(_) => attachment.rest_controls(),
            Event::DriverChanged(_, from, to) => {
                // A parked car may have been put to sleep, and no engine force would wake it.
                attachment.wake();
                replica.signals().driver_changed().emit(from, to)
            }
            Event::AuthorityChanged(_, from, to) => {
                replica.signals().authority_changed().emit(from, to)
            }
            Event::SeatRefused(_, reason) => replica.signals().seat_refused().emit(reason as i32),
            Event::Teleported(_) => {
                attachment.finish_jump();
                replica.signals().teleported().emit();
            }
            Event::Collided(_, Contact { other, position, normal, closing_speed, .. }) => {
                let other = InstanceId::try_from_i64(other as i64)
                    .and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
                replica.signals().collided().emit(
                    other.as_ref(),
                    to_godot(position),
                    to_godot(normal),
                    closing_speed,
                );
            }
            Event::TeleportAsked(_, peer, pose) => {
                let validator = network.bind().teleport_validator.clone();
                let allowed = verdict(
                    &validator,
                    vslice![peer, replica, convert::transform(&pose, DVec3::ZERO)],
                );
                attachment.ask(|session, handle, now| session.judge_teleport(handle, allowed, now));
            }
            Event::Value { peer, index, bytes, .. } => {
                attachment.with_reliable(index, |it| {
                    receive_value(attachment, it, (peer, index, bytes), network)
                });
            }
            Event::Violation { peer, violation, first, .. } => {
                if first {
                    godot_warn!(
                        "{}: as peer {peer} reports it, it {violation}.",
                        crate::describe(&replica.clone().upcast())
                    );
                }
                network.signals().violation().emit(peer, &replica, violation as i32);
            }
            Event::Problem(_, problem) => crate::complain(&replica.upcast(), problem),
        }
    }
}

fn receive_value(
    attachment: &Attachment,
    property: Option<&Reliable>,
    (peer, index, bytes): (PeerId, u8, Vec<u8>),
    network: &Gd<VehicleNetwork>,
) {
    let mut value = property.and_then(|property| Some((property, property.decode(&bytes)?)));
    if peer != HOST {
        let validator = network.bind().property_validator.clone();
        value.take_if(|(property, value)| {
            verdict(&validator, vslice![peer, *attachment.node(), property.path, *value])
                == Some(false)
        });
        let bytes = value.is_some().then_some(bytes);
        attachment.ask(|session, handle, now| session.judge_value(handle, peer, index, bytes, now));
    }
    if let Some((property, value)) = value {
        property.set(&value);
    }
}

/// What a game's validator says, if it has one. Anything but `true` refuses.
fn verdict(validator: &Callable, arguments: &[Variant]) -> Option<bool> {
    validator.is_valid().then(|| validator.call(arguments).try_to().unwrap_or(false))
}
