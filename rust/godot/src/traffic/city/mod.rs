//! The nodes of one peer's traffic while it runs.

mod bots;
mod change_over;
mod hosting;

use std::collections::BTreeMap;

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::traffic::{Board, CarId, Dispatcher, Flow, Mismatch, Radii, View};

use super::batches::Batches;
use super::car::PhysicsCar;
use super::lane::TrafficLane;
use super::model::Model;
use crate::bridge::{Hub, Origin};

/// The most physics vehicles that a client makes, whatever the host says.
pub const MAX_PHYSICS_CARS: usize = 1024;

/// Something for game code, which is run once nothing is borrowed.
pub enum Errand {
    Announce(Gd<Node3D>),
    Drive(Gd<Node3D>, f64, f64),
}

#[derive(Default)]
pub struct City {
    pub flow: Flow,
    board: Board,
    models: Vec<Model>,
    /// For each lane, its kinds' indices in `models`.
    kinds: Vec<Vec<usize>>,
    batches: Batches,
    origin: Origin,
    /// The sum of its shifts when the batches were last drawn.
    drawn_shift: DVec3,
    /// Some while this peer is the host.
    dispatcher: Option<Dispatcher>,
    /// The edition of the notices that the view is from.
    edition: Option<u64>,
    view: View,
    pub mismatch: Option<Mismatch>,
    cars: BTreeMap<CarId, PhysicsCar>,
}

impl City {
    /// Reads the lanes under `node`, which every peer knows as `key`, and logs their problems.
    pub fn new(node: &Gd<Node3D>, key: &str, seed: i64, origin: &Origin) -> Self {
        let found = node.find_children_ex("*").type_("TrafficLane").owned(false).done();
        let (mut city, mut lanes, mut nodes) = (Self::default(), Vec::new(), Vec::new());
        for lane in found.iter_shared().filter_map(|it| it.try_cast::<TrafficLane>().ok()) {
            let (read, problems) = TrafficLane::read(&lane, &mut city.models, origin);
            problems.iter().for_each(|problem| crate::complain(&lane.clone().upcast(), problem));
            if let Some((read, kinds)) = read {
                lanes.push(read);
                city.kinds.push(kinds);
                nodes.push((lane, problems.is_empty()));
            }
        }
        city.origin = origin.clone();
        city.models.iter_mut().for_each(|model| model.origin = origin.clone());
        city.flow = Flow::new(lanes, seed as u64).unwrap_or_else(|problem| {
            crate::complain(&node.clone().upcast(), problem);
            Flow::default()
        });
        for ((lane, _), share) in
            nodes.iter().zip(city.flow.shares()).filter(|(it, share)| it.1 && *share < 0.5)
        {
            godot_warn!(
                "{}: the lanes that it crosses or runs into leave room for {:.0}% of its cars. Lower the densities, or keep lanes a car's width apart.",
                crate::describe(&lane.clone().upcast()),
                share * 100.0
            );
        }
        city.board = Board::new(key, seed, &city.flow);
        let kinds = (0..city.flow.berths()).filter_map(|berth| city.kind(berth));
        city.batches = Batches::new(&mut node.clone().upcast(), &city.models, kinds);
        city
    }

    /// On the host: takes its notices down.
    pub fn withdraw(&self, hub: Option<&Hub>) {
        if let Some(mut session) = hub.map(|hub| hub.session.borrow_mut()) {
            let postings = self.board.take_down(session.register().notices());
            hosting::post(&mut session, postings);
        }
    }

    /// The same, and frees its nodes.
    pub fn close(self, hub: Option<&Hub>) {
        self.withdraw(hub);
        self.cars.into_values().for_each(PhysicsCar::free);
        self.batches.free();
    }

    pub fn needs_bot(&self) -> bool {
        self.models.iter().any(|model| model.chassis.is_none())
    }

    pub fn has_overflowed(&self) -> bool {
        self.dispatcher.as_ref().is_some_and(|dispatcher| dispatcher.overflowed)
    }

    pub fn body(&self, id: CarId) -> Option<Gd<Node3D>> {
        self.cars
            .get(&id)
            .filter(|car| car.body.is_instance_valid())
            .map(|car| car.body.clone().upcast())
    }

    /// Every car's transform at `time`: as this peer `shows` it, or else as the flow has it.
    pub fn transforms(&self, time: f64, shows: bool) -> impl Iterator<Item = (CarId, Transform3D)> {
        let distant = (0..self.flow.berths()).filter_map(move |berth| {
            let (id, motion) = match shows {
                true => self.view.shown(&self.flow, berth, time)?,
                false => self.flow.at(berth, time).map(|car| (car.id, car.motion))?,
            };
            Some((id, self.model(berth)?.transform(&motion.pose)))
        });
        let near = self.cars.iter().filter(move |(_, it)| shows && it.is_shown());
        distant.chain(near.map(|(id, car)| (*id, car.body.get_global_transform())))
    }

    /// Draws the cars within `radii.1` of `eyes`. Those within `radii.0` move in every frame.
    pub fn draw(&mut self, time: f64, eyes: &[DVec3], radii: (f64, f64)) {
        let mut batches = std::mem::take(&mut self.batches);
        if std::mem::replace(&mut self.drawn_shift, self.origin.sum()) != self.origin.sum() {
            (0..self.flow.berths()).for_each(|berth| batches.touch(berth));
        }
        batches.draw(|berth| {
            let (_, motion) =
                eyes.first().and_then(|_| self.view.shown(&self.flow, berth, time))?;
            let distance =
                eyes.iter().map(|eye| eye.distance(motion.pose.position)).reduce(f64::min)?;
            (distance < radii.1)
                .then(|| Some((self.model(berth)?.transform(&motion.pose), distance / radii.0)))?
        });
        self.batches = batches;
    }

    pub fn tick(
        &mut self,
        node: &mut Gd<Node3D>,
        hub: &Hub,
        time: f64,
        limits: (Radii, usize),
        has_bot: bool,
    ) -> Vec<Errand> {
        let mut errands = Vec::new();
        self.view.advance(time);
        let owners = if hub.session.borrow().is_host() {
            self.dispatch(hub, time, limits)
        } else {
            self.dispatcher = None;
            BTreeMap::new()
        };
        self.follow_notices(node, hub, time, &owners, &mut errands);
        self.set_stand_ins(time);
        self.drive(hub, time, has_bot, &mut errands);
        errands
    }

    fn kind(&self, berth: u32) -> Option<usize> {
        self.flow.kind(berth).map(|(lane, kind)| self.kinds[lane][kind])
    }

    fn model(&self, berth: u32) -> Option<&Model> {
        self.models.get(self.kind(berth)?)
    }
}
