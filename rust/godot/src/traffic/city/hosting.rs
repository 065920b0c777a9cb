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
        let (session, board) = (hub.session.borrow(), &self.board);
        let notices = session.register().notices();
        let fresh = (!board.is_posted(notices)).then(|| (notices.edition(), board.put_up(notices)));
        drop(session);
        if let Some((edition, postings)) = fresh {
            // No number comes twice, as a vehicle may outlive the traffic that made it.
            self.dispatcher = Dispatcher::after(edition as u32);
            post(&mut hub.session.borrow_mut(), postings);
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
                authority: session.register().seat_of(handle).authority,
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
