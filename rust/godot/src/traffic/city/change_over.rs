//! Making and freeing physics vehicles, as the host's notices say.

use std::collections::BTreeMap;

use godot::prelude::*;
use vehicle_replica_core::model::PeerId;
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
            if is_shown && let Some(model) = self.model(id.berth) {
                self.view.rejoin(&self.flow, id, &car.motion(model).pose, time);
            }
            car.free();
        }
        let host = hub.session.borrow().register().host();
        for (id, status) in new.iter().flatten() {
            if let Status::Physical(serial) = status
                && !self.cars.contains_key(id)
                && self.cars.len() < MAX_PHYSICS_CARS
                && let Some(car) =
                    self.embody(node, *id, *serial, owners.get(id).copied().unwrap_or(host), time)
            {
                errands.push(Errand::Announce(car.body.clone().upcast()));
                self.cars.insert(*id, car);
            }
        }
        self.view.follow(new).into_iter().for_each(|berth| self.batches.touch(berth));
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
        let (place, distance) = self.view.start(&self.flow, id, route, time);
        let names = (&*format!("Car{serial}"), &*self.board.vehicle_key(serial), serial);
        let mut car = PhysicsCar::spawn(model, &place, names, authority, node)?;
        if let Some(distance) = distance {
            (car.was_shown, car.keeper) = (true, LaneKeeper::starting_at(distance));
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
