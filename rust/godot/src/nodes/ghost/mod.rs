//! `ReplicaGhost`.

mod trailers;

use std::rc::Rc;

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use vehicle_replica_core::record::{Playback, Track};

use self::trailers::Trailers;
use super::{VehicleNetwork, VehicleReplica};
use crate::bridge::{Named, Puppet, WheelState};
use crate::resources::VehicleRecording;

/// Plays one vehicle of a recording on its children: a ghost lap, a kill cam or a replay.
///
/// Put the vehicle's scene under it, or only a model. It moves itself, turns the wheels, places the
/// trailers, and writes the controls and synced properties. Its children take no part in physics or in
/// the network, and their `_physics_process` does not run.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ReplicaGhost {
    /// From [method VehicleNetwork.get_recording] or [method VehicleRecording.open].
    #[var(set)]
    recording: Option<Gd<VehicleRecording>>,
    /// One of [method VehicleRecording.get_vehicles]. When empty, the car that the recording's peer
    /// drove at [member time].
    #[export]
    #[var(set)]
    vehicle: GString,
    /// The moment that it shows, on the recording's clock. It runs on by itself, and stops at either
    /// end. With a new recording that does not have this moment, it begins at the start. Setting
    /// a time that was not kept logs an error, once.
    #[var(set)]
    time: f64,
    /// 1 is as it happened, 0 holds it, and less plays backwards.
    #[export(range = (-4.0, 4.0, 0.05, or_less, or_greater))]
    #[init(val = 1.0)]
    #[var(set)]
    speed: f64,
    /// None while the recording lacks the vehicle.
    playback: Option<Rc<Playback>>,
    /// None until it has looked at its children, and whenever they or its playback have changed.
    cast: Option<Rc<Cast>>,
    /// The time that the game has set since the last tick. It is checked only in the next, so that the
    /// recording, the vehicle and the time may be set in any order.
    asked_time: Option<f64>,
    has_lacked_a_time: bool,
    last_complaint: String,
    base: Base<Node3D>,
}

/// The ghost's nodes, as they play one track.
struct Cast {
    track: usize,
    puppet: Puppet,
    trailers: Trailers,
}

#[godot_api]
impl INode3D for ReplicaGhost {
    fn physics_process(&mut self, delta: f64) {
        self.check_asked_time();
        if let Some((start, end)) = self.span() {
            self.time = (self.time + delta * self.speed).clamp(start, end);
        } else if let Some(problem) = self.missing_track() {
            self.complain(problem);
        }
        self.show(true);
    }

    #[func(gd_self)]
    fn ready(this: Gd<Self>) {
        if !crate::editor::is_running() {
            Puppet::stop_physics(&this.upcast());
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::CHILD_ORDER_CHANGED && crate::editor::is_running() {
            self.base_mut().update_configuration_warnings();
        } else if matches!(
            what,
            Node3DNotification::ENTER_TREE | Node3DNotification::CHILD_ORDER_CHANGED
        ) && self.base().is_inside_tree()
            && !crate::editor::is_running()
        {
            self.cast = None;
            // That is after the new nodes' `_ready`, and before the next step of physics.
            let id = self.base().instance_id();
            let take_over = move |_: &[&Variant]| {
                if let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) {
                    Puppet::stop_physics(&this.clone().upcast());
                    keep_wheels_on(&this.clone().upcast());
                    this.bind_mut().show(false);
                }
            };
            Callable::from_fn("ReplicaGhost.take_over", take_over).call_deferred(&[]);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "It has nothing to show. Put the vehicle's scene under it, or a model.";
        let is_empty = self.base().get_child_count() == 0 && self.base().get_script().is_none();
        crate::packed::collect(is_empty.then(|| warning.into()))
    }
}

#[godot_api]
impl ReplicaGhost {
    /// As [method VehicleReplica.get_wheel], at [member time]. A [VehicleReplica] under it gives the same.
    #[func]
    pub fn get_wheel(&self, index: i32) -> Option<Gd<WheelState>> {
        let index = index.try_into().ok()?;
        let (_, track) = self.playback.as_ref()?.at(self.time);
        Puppet::wheel(track, self.time, index).map(WheelState::create)
    }

    #[func]
    fn set_recording(&mut self, recording: Option<Gd<VehicleRecording>>) {
        self.recording = recording;
        self.change_track();
    }

    #[func]
    fn set_vehicle(&mut self, vehicle: GString) {
        self.vehicle = vehicle;
        self.change_track();
    }

    #[func]
    fn set_time(&mut self, time: f64) {
        if !time.is_finite() {
            return self.complain(format!(
                "time stays, since it cannot be {time}. Set it to a time of the recording"
            ));
        }
        self.asked_time = Some(time);
        self.time = self.span().map_or(time, |(start, end)| time.clamp(start, end));
        self.show(false);
    }

    #[func]
    fn set_speed(&mut self, speed: f64) {
        if !speed.is_finite() {
            return self.complain(format!(
                "speed stays, since it cannot be {speed}. Set it to 1 to play, or to 0 to hold"
            ));
        }
        self.speed = speed;
    }
}

impl ReplicaGhost {
    /// The ghost that `replica` is part of.
    pub(super) fn above(replica: &Gd<VehicleReplica>) -> Option<Gd<Self>> {
        std::iter::successors(replica.get_parent(), |node| node.get_parent())
            .find_map(|node| node.try_cast().ok())
    }

    fn span(&self) -> Option<(f64, f64)> {
        self.playback.as_deref().map(Playback::span)
    }

    fn change_track(&mut self) {
        let playback = self.recording.as_ref().and_then(|it| it.bind().playback(&self.vehicle));
        (self.playback, self.cast) = (playback.map(Rc::new), None);
        if let Some(playback) = &self.playback {
            let (time, (start, end)) = (self.asked_time.unwrap_or(self.time), playback.span());
            self.time = if playback.check(time).is_ok() { time.clamp(start, end) } else { start };
        }
        self.show(false);
    }

    fn check_asked_time(&mut self) {
        if let (Some(time), Some(playback)) = (self.asked_time.take(), &self.playback)
            && let Err(problem) = playback.check(time)
            && !std::mem::replace(&mut self.has_lacked_a_time, true)
        {
            crate::complain(&self.to_gd().upcast(), problem);
        }
    }

    fn show(&mut self, played: bool) {
        let (Some(playback), node) = (self.playback.clone(), self.base().clone()) else { return };
        if !node.is_inside_tree() {
            return;
        }
        let (time, (number, track)) = (self.time, playback.at(self.time));
        let known = self.cast.clone().filter(|cast| cast.track == number);
        let open_to_calls = self.base_mut();
        let cast = known.unwrap_or_else(|| Rc::new(Cast::find(&node, number, track)));
        drop(open_to_calls);
        self.cast = Some(cast.clone());
        let _open_to_calls = self.base_mut();
        cast.puppet.show(track, time, played);
        cast.trailers.show(track, time, played);
    }

    fn missing_track(&self) -> Option<String> {
        let recording = self.recording.as_ref()?.bind();
        let vehicles: Vec<_> =
            recording.keys().take(8).map(|key| format!("\"{key:.100}\"")).collect();
        Some(match (recording.problem(), vehicles.join(", ")) {
            ("", all) if all.is_empty() => "its recording is empty. Set the network's recording_seconds above 0, and take the recording after the drive".into(),
            (problem, all) if all.is_empty() => format!("its recording did not open: {}", problem.trim_end_matches('.')),
            (_, all) => format!("its recording has no path of \"{}\". Set vehicle to one of get_vehicles(), such as {all}", self.vehicle),
        })
    }

    fn complain(&mut self, problem: String) {
        if problem != self.last_complaint {
            crate::complain(&self.to_gd().upcast(), &problem);
            self.last_complaint = problem;
        }
    }
}

impl Cast {
    /// For the `track` with this `number`. The first replica under `ghost` says which node is which.
    fn find(ghost: &Gd<Node3D>, number: usize, track: &Track) -> Self {
        let hub = VehicleNetwork::find_hub(&ghost.clone().upcast());
        let origin = hub.map(|hub| hub.origin.clone()).unwrap_or_default();
        let replicas = ghost.find_children_ex("*").type_("VehicleReplica").owned(false).done();
        let replica = replicas.front().and_then(|it| it.try_cast::<VehicleReplica>().ok());
        let named = replica.as_ref().and_then(|replica| named_by(replica, ghost));
        let trailers = replica.map(|replica| Trailers::find(ghost, &replica, origin.clone()));
        Self {
            track: number,
            puppet: Puppet::new(ghost.clone(), named, track, origin),
            trailers: trailers.unwrap_or_default(),
        }
    }
}

/// An interpolated `VehicleBody3D` draws its wheels where physics last had them. The ghost itself is
/// still interpolated, and takes the body along.
fn keep_wheels_on(ghost: &Gd<Node>) {
    let bodies = ghost.find_children_ex("*").type_("VehicleBody3D").owned(false).done();
    for mut body in bodies.iter_shared() {
        body.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    }
}

/// What `replica` names, as far as that is under `ghost` too.
fn named_by(replica: &Gd<VehicleReplica>, ghost: &Gd<Node3D>) -> Option<Named> {
    let body = VehicleReplica::find_body(replica).ok().filter(|it| ghost.is_ancestor_of(it))?;
    Some(Named { body, visual: replica.bind().get_visual().filter(|it| ghost.is_ancestor_of(it)) })
}
