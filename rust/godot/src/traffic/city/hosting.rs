//! On the host: asking the core what to do with the cars, and posting that.

use std::collections::BTreeMap;

use vehicle_replica_core::PeerId;
use vehicle_replica_core::traffic::{CarId, Dispatcher, Embodied, Order, Player, Radii, Status};

use super::{City, PhysicsCar};
use crate::hub::Hub;

impl City {
    /// On the host: decides and posts. Returns who is to simulate each new vehicle.
    pub(super) fn dispatch(
        &mut self,
        hub: &Hub,
        time: f64,
        limits: (Radii, usize),
    ) -> BTreeMap<CarId, PeerId> {
        if !self.board.is_posted(&hub.session.borrow()) {
            // No number comes twice, as a vehicle may outlive the traffic that made it.
            self.dispatcher = Dispatcher::after(hub.session.borrow().notice_edition() as u32);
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
}
