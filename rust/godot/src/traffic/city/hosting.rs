//! On the host: asking the core what to do with the cars, and posting that.

use vehicle_replica_core::model::PeerId;
use vehicle_replica_core::session::Session;
use vehicle_replica_core::traffic::{
    CarId, Dispatcher, Embodied, Order, Player, Posting, Radii, Status,
};

use std::collections::BTreeMap;

use super::{City, PhysicsCar};
use crate::bridge::Hub;

impl City {
    /// On the host: decides and posts. Returns who is to simulate each new vehicle.
    pub(super) fn dispatch(
        &mut self,
        hub: &Hub,
        time: f64,
        limits: (Radii, usize),
    ) -> BTreeMap<CarId, PeerId> {
        let mut session = hub.session.borrow_mut();
        let (host, notices) = (session.register().host(), session.register().notices());
        // No number comes twice, as a vehicle may outlive the traffic that made it.
        let serial = notices.edition() as u32;
        if !self.board.is_posted(notices) {
            let postings = self.board.put_up(notices);
            post(&mut session, postings);
            self.dispatcher = Some(Dispatcher::new(host, serial, &BTreeMap::new(), time));
            return BTreeMap::new();
        }
        // A new host goes on from what the last has posted.
        let mut dispatcher = self.dispatcher.take().unwrap_or_else(|| {
            let statuses = self.board.read(notices).ok().flatten().unwrap_or_default();
            Dispatcher::new(host, serial, &statuses, time)
        });
        drop(session);
        let (mut cars, mut orders) = (Vec::new(), Vec::new());
        for (id, car) in &self.cars {
            let (Some(attachment), Some(model)) = (car.attachment(), self.model(id.berth)) else {
                orders.push(Order::Set(*id, Some(Status::Gone)));
                dispatcher.note(Order::Set(*id, Some(Status::Gone)), time);
                continue;
            };
            let (session, handle) = (hub.session.borrow(), attachment.handle());
            cars.push(Embodied {
                id: *id,
                motion: car.motion(model),
                authority: session.register().seat_of(handle).authority,
                is_unheard: session.is_unheard(handle),
                is_driven: session.driver(handle) != 0,
            });
        }
        let mut session = hub.session.borrow_mut();
        let players: Vec<_> =
            session.players().map(|(peer, motion)| Player { peer, motion }).collect();
        orders.extend(dispatcher.tick(&self.flow, time, &players, &cars, limits));
        self.dispatcher = Some(dispatcher);
        let mut owners = BTreeMap::new();
        for order in orders {
            match order {
                Order::Set(id, status) => post(&mut session, [self.board.post(id, status)]),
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

/// Does nothing on a client.
pub(super) fn post(session: &mut Session, postings: impl IntoIterator<Item = Posting>) {
    _ = session.as_host(session.last_tick().local, |host| {
        postings.into_iter().for_each(|(name, value)| host.post(&name, value));
    });
}
