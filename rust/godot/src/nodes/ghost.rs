//! `ReplicaGhost`.

use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use vehicle_replica_core::record::Track;

use super::{VehicleNetwork, VehicleReplica};
use crate::bridge::{Named, Puppet, WheelState};
use crate::resources::VehicleRecording;

/// Plays one vehicle of a recording on its children: a ghost lap, a kill cam or a replay.
///
/// Put the vehicle's scene under it, or only a model. It moves itself, turns the wheels, and writes
/// the controls and synced properties that its children have. They take no part in physics or in the
/// network, and their `_physics_process` does not run.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ReplicaGhost {
    /// From [method VehicleNetwork.get_recording] or [method VehicleRecording.open].
    #[var(set)]
    recording: Option<Gd<VehicleRecording>>,
    /// One of [method VehicleRecording.get_vehicles]. When empty, the first.
    #[export]
    #[var(set)]
    vehicle: GString,
    /// The moment that it shows, on the recording's clock. It runs on by itself, and stops at either
    /// end. With a new recording that does not have this moment, it begins at the start.
    #[var(set)]
    time: f64,
    /// 1 is as it happened, 0 holds it, and less plays backwards.
    #[export(range = (-4.0, 4.0, 0.05, or_less, or_greater))]
    #[init(val = 1.0)]
    #[var(set)]
    speed: f64,
    /// None until it has looked at its children, and whenever they or its track have changed.
    puppet: Option<Rc<Puppet>>,
    last_complaint: String,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for ReplicaGhost {
    fn physics_process(&mut self, delta: f64) {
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
            self.puppet = None;
            // That is after the new nodes' `_ready`, and before the next step of physics.
            let id = self.base().instance_id();
            let take_over = move |_: &[&Variant]| {
                if let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) {
                    Puppet::stop_physics(&this.clone().upcast());
                    this.bind_mut().show(false);
                }
            };
            Callable::from_fn("ReplicaGhost.take_over", take_over).call_deferred(&[]);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = "It has nothing to show. Put the vehicle's scene under it, or a model.";
        let is_empty = self.base().get_child_count() == 0 && self.base().get_script().is_none();
        is_empty.then(|| warning.into()).into_iter().collect()
    }
}

#[godot_api]
impl ReplicaGhost {
    /// As [method VehicleReplica.get_wheel], at [member time]. A [VehicleReplica] under it gives the same.
    #[func]
    pub fn get_wheel(&self, index: i32) -> Option<Gd<WheelState>> {
        let index = index.try_into().ok()?;
        self.with_track(|track| Puppet::wheel(track, self.time, index))?.map(WheelState::create)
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

    fn with_track<R>(&self, work: impl FnOnce(&Track) -> R) -> Option<R> {
        self.recording.as_ref()?.bind().track_or_first(&self.vehicle).map(work)
    }

    fn span(&self) -> Option<(f64, f64)> {
        self.with_track(Track::span)?
    }

    fn change_track(&mut self) {
        if let Some((start, _)) =
            self.span().filter(|(start, end)| !(*start..=*end).contains(&self.time))
        {
            self.time = start;
        }
        self.puppet = None;
        self.show(false);
    }

    fn show(&mut self, played: bool) {
        let (Some(recording), node) = (self.recording.clone(), self.base().clone()) else { return };
        let recording = recording.bind();
        let Some(track) = recording.track_or_first(&self.vehicle).filter(|_| node.is_inside_tree())
        else {
            return;
        };
        let (time, known, open_to_calls) = (self.time, self.puppet.clone(), self.base_mut());
        let puppet = known.unwrap_or_else(|| {
            let hub = VehicleNetwork::find_hub(&node.clone().upcast());
            let origin = hub.map(|hub| hub.origin.clone()).unwrap_or_default();
            Rc::new(Puppet::new(node.clone(), named_under(&node), track, origin))
        });
        drop(open_to_calls);
        self.puppet = Some(puppet.clone());
        let _open_to_calls = self.base_mut();
        puppet.show(track, time, played);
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

/// What the first replica under `ghost` names, as far as that is under it too.
fn named_under(ghost: &Gd<Node3D>) -> Option<Named> {
    let replicas = ghost.find_children_ex("*").type_("VehicleReplica").owned(false).done();
    let replica = replicas.front()?.try_cast::<VehicleReplica>().ok()?;
    let body = VehicleReplica::find_body(&replica).ok().filter(|it| ghost.is_ancestor_of(it))?;
    Some(Named { body, visual: replica.bind().get_visual().filter(|it| ghost.is_ancestor_of(it)) })
}
