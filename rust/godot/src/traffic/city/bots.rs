//! Driving the physics vehicles that this peer simulates.

use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::NOBODY;

use super::{City, Errand};
use crate::bridge::Hub;
use crate::bridge::convert::to_core;
use crate::traffic::car;

/// Ticks between a bot's looks for scenery.
const LOOK_TICKS: u64 = 6;

impl City {
    pub(super) fn drive(&mut self, hub: &Hub, time: f64, has_bot: bool, errands: &mut Vec<Errand>) {
        let mut seen = Vec::new();
        for (id, car) in &self.cars {
            let (Some(attachment), Some(kind)) = (car.attachment(), self.kind(id.berth)) else {
                continue;
            };
            let (place, due) = (car.motion(&self.models[kind]), self.flow.car(*id, time));
            let is_on_time = due.is_some_and(|due| due.is_on_time(&place));
            seen.push((*id, attachment.handle(), kind, place, due, is_on_time));
        }
        let (tick, mut obstacles) = (hub.time(), Vec::new());
        let on_time: Vec<_> = seen.iter().filter(|it| it.5).map(|it| it.1).collect();
        for (id, handle, kind, place, due, is_on_time) in seen {
            let (Some(car), Some(lane)) = (self.cars.get_mut(&id), self.flow.lane(id.berth)) else {
                continue;
            };
            let (model, session) = (&self.models[kind], hub.session.borrow());
            if !car.is_shown() {
                continue;
            }
            car.has_appeared = true;
            let (own, distance) =
                (car::mover(model, &place), car.keeper.follow(&lane.route, &place));
            if !session.vehicle(handle).is_local() || session.driver(handle) != NOBODY {
                continue;
            }
            let others =
                session.fleet().nearby().movers().filter(|(other, _)| {
                    *other != handle && !(is_on_time && on_time.contains(other))
                });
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
                    guidance.turn_rate(speed),
                ));
            } else if let Some(chassis) = model.chassis {
                car.drive(chassis, guidance, speed, tick.step);
            }
        }
    }
}
