//! One peer's traffic while it runs. Every peer, the host too, only follows the host's notices.

use std::collections::BTreeMap;

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::motion::{Motion, Twist};
use vehicle_replica_core::session::Session;
use vehicle_replica_core::traffic::{
    Board, CarId, Dispatcher, Embodied, Flow, LaneKeeper, Mismatch, Order, Player, Radii, Status,
};
use vehicle_replica_core::{HOST, PeerId};

use super::batches::Batches;
use super::car::{self, PhysicsCar};
use super::lane::TrafficLane;
use super::model::Model;
use crate::convert::to_core;
use crate::hub::Hub;

/// Seconds in which a car that rejoins the flow is eased into its place.
const EASING: f64 = 1.0;
/// Within this many metres of their places, two cars can rely on the timetable.
const ON_TIME: f64 = 0.7;
/// Ticks between a bot's looks for scenery.
const LOOK_TICKS: u64 = 6;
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
    dispatcher: Dispatcher,
    /// The edition of the notices that `statuses` is from.
    edition: Option<u64>,
    /// None until the host has said that it has the same traffic.
    statuses: Option<BTreeMap<CarId, Status>>,
    pub mismatch: Option<Mismatch>,
    cars: BTreeMap<CarId, PhysicsCar>,
    /// How far off each car that has just rejoined was, and when.
    easing: BTreeMap<CarId, (Twist, f64)>,
}

impl City {
    /// Reads the lanes under `node`, which every peer knows as `key`, and logs their problems.
    pub fn new(node: &Gd<Node3D>, key: &str, seed: i64) -> Self {
        let found = node.find_children_ex("*").type_("TrafficLane").owned(false).done();
        let (mut city, mut lanes, mut nodes) = (Self::default(), Vec::new(), Vec::new());
        for lane in found.iter_shared().filter_map(|it| it.try_cast::<TrafficLane>().ok()) {
            let (read, problems) = TrafficLane::read(&lane, &mut city.models);
            problems.iter().for_each(|problem| crate::complain(&lane.clone().upcast(), problem));
            if let Some((read, kinds)) = read {
                lanes.push(read);
                city.kinds.push(kinds);
                nodes.push((lane, problems.is_empty()));
            }
        }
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
        hub.inspect(|hub| self.board.take_down(&mut hub.session.borrow_mut()));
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
        self.dispatcher.overflowed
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
                true => self.shown(berth, time)?,
                false => self.flow.at(berth, time).map(|car| (car.id, car.motion))?,
            };
            Some((id, self.model(berth)?.transform(&motion.pose)))
        });
        let near = self
            .cars
            .iter()
            .filter(move |(_, it)| shows && it.attachment().is_some() && it.body.is_visible());
        distant.chain(near.map(|(id, car)| (*id, car.body.get_global_transform())))
    }

    /// Draws the cars within `radii.1` of `eyes`. Those within `radii.0` move in every frame.
    pub fn draw(&mut self, time: f64, eyes: &[DVec3], radii: (f64, f64)) {
        let mut batches = std::mem::take(&mut self.batches);
        batches.draw(|berth| {
            let (_, motion) = self.shown(berth, time).filter(|_| !eyes.is_empty())?;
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
        self.easing.retain(|_, (_, since)| (time - *since).abs() < EASING);
        let owners = if hub.session.borrow().is_host() {
            self.dispatch(hub, time, limits)
        } else {
            BTreeMap::new()
        };
        self.follow_notices(node, hub, time, &owners, &mut errands);
        self.foretell(time);
        self.drive(hub, time, has_bot, &mut errands);
        errands
    }

    fn kind(&self, berth: u32) -> Option<usize> {
        self.flow.kind(berth).map(|(lane, kind)| self.kinds[lane][kind])
    }

    fn model(&self, berth: u32) -> Option<&Model> {
        self.models.get(self.kind(berth)?)
    }

    /// The car of `berth`, if it is in the flow here.
    fn shown(&self, berth: u32, time: f64) -> Option<(CarId, Motion)> {
        let statuses = self.statuses.as_ref()?;
        let mut car = self.flow.at(berth, time).filter(|car| !statuses.contains_key(&car.id))?;
        if let Some((offset, since)) = self.easing.get(&car.id) {
            let gone = ((time - since) / EASING).clamp(0.0, 1.0);
            car.motion.pose =
                car.motion.pose.moved(*offset * (1.0 - gone * gone * (3.0 - 2.0 * gone)));
        }
        Some((car.id, car.motion))
    }

    /// On the host: decides and posts. Returns who is to simulate each new vehicle.
    fn dispatch(
        &mut self,
        hub: &Hub,
        time: f64,
        limits: (Radii, usize),
    ) -> BTreeMap<CarId, PeerId> {
        if !self.board.is_posted(&hub.session.borrow()) {
            self.dispatcher = Dispatcher::default();
            self.board.put_up(&mut hub.session.borrow_mut());
            return BTreeMap::new();
        }
        let (mut cars, mut orders) = (Vec::new(), Vec::new());
        for (id, car) in &self.cars {
            let (Some(attachment), Some(model)) = (car.attachment(), self.model(id.berth)) else {
                orders.push(Order::Set(*id, Some(Status::Gone)));
                self.dispatcher.note(Order::Set(*id, Some(Status::Gone)), time);
                continue;
            };
            let (session, handle) = (hub.session.borrow(), attachment.handle());
            cars.push(Embodied {
                id: *id,
                motion: car.motion(model),
                authority: session.authority(handle),
                is_unheard: session.is_unheard(handle),
                is_driven: session.driver(handle) != 0,
            });
        }
        let mut session = hub.session.borrow_mut();
        let players: Vec<_> =
            session.players().map(|(peer, motion)| Player { peer, motion }).collect();
        orders.extend(self.dispatcher.tick(&self.flow, time, &players, &cars, limits));
        let mut owners = BTreeMap::new();
        for order in orders {
            match order {
                Order::Set(id, status) => self.board.post(&mut session, id, status),
                Order::Give(id, peer) => {
                    match self.cars.get(&id).and_then(PhysicsCar::attachment) {
                        Some(attachment) => _ = session.assign_authority(attachment.handle(), peer),
                        None => _ = owners.insert(id, peer),
                    }
                }
            }
        }
        owners
    }

    fn follow_notices(
        &mut self,
        node: &mut Gd<Node3D>,
        hub: &Hub,
        time: f64,
        owners: &BTreeMap<CarId, PeerId>,
        errands: &mut Vec<Errand>,
    ) {
        let edition = hub.session.borrow().notice_edition();
        if self.edition.replace(edition) == Some(edition) {
            return;
        }
        let read = self.board.read(&hub.session.borrow());
        self.mismatch = read.as_ref().err().copied();
        let new = read.ok().flatten();
        let status = |id: &CarId| new.as_ref().and_then(|new| new.get(id).copied());
        for (id, car) in self
            .cars
            .extract_if(.., |id, car| status(id) != Some(Status::Physical(car.serial)))
            .collect::<Vec<_>>()
        {
            let is_shown = car.attachment().is_some() && car.has_appeared;
            if let Some((due, model)) =
                self.flow.car(id, time).zip(self.model(id.berth)).filter(|_| is_shown)
            {
                self.easing
                    .insert(id, (car.motion(model).pose.offset_from(&due.motion.pose), time));
            }
            car.free();
        }
        for (id, status) in new.iter().flatten() {
            if let Status::Physical(serial) = status
                && !self.cars.contains_key(id)
                && self.cars.len() < MAX_PHYSICS_CARS
                && let Some(car) =
                    self.embody(node, *id, *serial, owners.get(id).copied().unwrap_or(HOST), time)
            {
                errands.push(Errand::Announce(car.body.clone().upcast()));
                self.cars.insert(*id, car);
            }
        }
        let old = std::mem::replace(&mut self.statuses, new);
        for id in old.iter().chain(&self.statuses).flat_map(BTreeMap::keys) {
            self.batches.touch(id.berth);
        }
    }

    fn embody(
        &self,
        node: &mut Gd<Node3D>,
        id: CarId,
        serial: u32,
        authority: PeerId,
        time: f64,
    ) -> Option<PhysicsCar> {
        let (model, route) = (self.model(id.berth)?, &self.flow.lane(id.berth)?.route);
        let due = self.flow.car(id, time);
        // It may have rejoined and changed over again between two ticks here.
        let is_known =
            self.statuses.as_ref().is_some_and(|old| old.get(&id) != Some(&Status::Gone));
        let shown = self.shown(id.berth, time).filter(|shown| shown.0 == id).map(|shown| shown.1);
        let place = shown
            .or(due.map(|due| due.motion))
            .unwrap_or_else(|| route.motion(route.length(), 0.0));
        let names = (&*format!("Car{serial}"), &*self.board.vehicle_key(serial), serial);
        let mut car = PhysicsCar::spawn(model, &place, names, authority, node)?;
        if let Some(due) = due.filter(|_| is_known) {
            (car.was_shown, car.keeper) = (true, LaneKeeper::starting_at(due.distance));
        }
        Some(car)
    }

    /// Until its authority is heard from, a new replica goes on as the flow does.
    fn foretell(&self, time: f64) {
        for (id, car) in self.cars.iter().filter(|(_, car)| car.was_shown) {
            if let (Some(attachment), Some(due), Some(model)) =
                (car.attachment(), self.flow.car(*id, time), self.model(id.berth))
            {
                attachment.foretell(&model.transform(&due.motion.pose), due.motion.velocity, time);
            }
        }
    }

    fn drive(&mut self, hub: &Hub, time: f64, has_bot: bool, errands: &mut Vec<Errand>) {
        let mut seen = Vec::new();
        for (id, car) in &self.cars {
            let (Some(attachment), Some(kind)) = (car.attachment(), self.kind(id.berth)) else {
                continue;
            };
            let (place, due) = (car.motion(&self.models[kind]), self.flow.car(*id, time));
            let is_on_time = due.is_some_and(|due| {
                due.motion.pose.position.distance(place.pose.position) < ON_TIME
            });
            seen.push((*id, attachment.handle(), kind, place, due, is_on_time));
        }
        let (tick, mut obstacles) = (hub.time.get(), Vec::new());
        let on_time: Vec<_> = seen.iter().filter(|it| it.5).map(|it| it.1).collect();
        for (id, handle, kind, place, due, is_on_time) in seen {
            let (Some(car), Some(lane)) = (self.cars.get_mut(&id), self.flow.lane(id.berth)) else {
                continue;
            };
            let (model, session) = (&self.models[kind], hub.session.borrow());
            if !car.body.is_visible() {
                continue;
            }
            car.has_appeared = true;
            let (own, distance) =
                (car::mover(model, &place), car.keeper.follow(&lane.route, &place));
            if !is_ours(&session, handle) {
                continue;
            }
            let others = session
                .movers()
                .filter(|(other, _)| *other != handle && !(is_on_time && on_time.contains(other)));
            obstacles.clear();
            obstacles.extend(others.map(|(_, mover)| *mover));
            drop(session);
            if car.keeper.is_frozen(&own, &obstacles, time) {
                continue;
            }
            if (tick.count + u64::from(id.berth)).is_multiple_of(LOOK_TICKS) {
                car.look_ahead(&lane.route, distance, &own, model.height, hub);
            }
            let guidance = car.keeper.guide(&lane.route, &own, due.as_ref(), &obstacles, car.wall);
            let speed = to_core(car.body.get_linear_velocity()).dot(place.pose.rotation * DVec3::Z);
            if has_bot {
                errands.push(Errand::Drive(
                    car.body.clone().upcast(),
                    guidance.speed,
                    guidance.curvature * speed.max(3.0),
                ));
            } else if let Some(chassis) = model.chassis {
                car.drive(chassis, guidance, speed, tick.step);
            }
        }
    }
}

fn is_ours(session: &Session, handle: vehicle_replica_core::session::Handle) -> bool {
    session.is_local(handle) && session.driver(handle) == 0
}
