//! Making and freeing physics vehicles, as the host's notices say.

use std::collections::BTreeMap;

use godot::prelude::*;
use vehicle_replica_core::model::{HOST, PeerId};
use vehicle_replica_core::traffic::{CarId, LaneKeeper, Status};

use super::{City, Errand, MAX_PHYSICS_CARS, PhysicsCar};
use crate::bridge::Hub;

impl City {
    pub(super) fn follow_notices(
        &mut self,
        node: &mut Gd<Node3D>,
        hub: &Hub,
        time: f64,
        owners: &BTreeMap<CarId, PeerId>,
        errands: &mut Vec<Errand>,
    ) {
        let edition = hub.session.borrow().register().notices().edition();
        if self.edition.replace(edition) == Some(edition) {
            return;
        }
        let read = self.board.read(hub.session.borrow().register().notices());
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
    pub(super) fn set_stand_ins(&self, time: f64) {
        for (id, car) in self.cars.iter().filter(|(_, car)| car.was_shown) {
            if let (Some(attachment), Some(due), Some(model)) =
                (car.attachment(), self.flow.car(*id, time), self.model(id.berth))
            {
                attachment.follow_stand_in(
                    &model.transform(&due.motion.pose),
                    due.motion.velocity,
                    time,
                );
            }
        }
    }
}
