//! Which cars one peer shows in the flow, and where.

use std::collections::BTreeMap;

use super::{CarId, Flow, Route, Status};
use crate::model::{Motion, Pose, Twist};

/// Seconds in which a car that rejoins the flow is eased into its place.
const EASING: f64 = 1.0;

/// One peer's view of its traffic. Every peer, the host too, only follows the host's notices.
#[derive(Debug, Default)]
pub struct View {
    /// The cars that are not in the flow. None until the host has said that it has the same traffic.
    statuses: Option<BTreeMap<CarId, Status>>,
    /// How far off each car that has just rejoined was, and when.
    easing: BTreeMap<CarId, (Twist, f64)>,
}

impl View {
    /// The car of `berth` at `time`, if it is in the flow here.
    pub fn shown(&self, flow: &Flow, berth: u32, time: f64) -> Option<(CarId, Motion)> {
        let statuses = self.statuses.as_ref()?;
        let mut car = flow.at(berth, time).filter(|car| !statuses.contains_key(&car.id))?;
        if let Some((offset, since)) = self.easing.get(&car.id) {
            let gone = ((time - since) / EASING).clamp(0.0, 1.0);
            car.motion.pose =
                car.motion.pose.moved(*offset * (1.0 - gone * gone * (3.0 - 2.0 * gone)));
        }
        Some((car.id, car.motion))
    }

    /// Where the physics vehicle of a car on `route` starts. If this peer has been showing the car,
    /// also how far along the route that is: it then knows its way without being told.
    pub fn start(&self, flow: &Flow, id: CarId, route: &Route, time: f64) -> (Motion, Option<f64>) {
        let due = flow.car(id, time);
        let shown = self.shown(flow, id.berth, time).filter(|(shown, _)| *shown == id);
        let place = shown.map(|(_, motion)| motion).or(due.map(|due| due.motion));
        // It may have rejoined and changed over again between two ticks here.
        let is_known = self.statuses.as_ref().is_some_and(|it| it.get(&id) != Some(&Status::Gone));
        let distance = if is_known { due.map(|due| due.distance) } else { None };
        (place.unwrap_or_else(|| route.motion(route.length(), 0.0)), distance)
    }

    /// Eases a car back into the flow, whose physics vehicle was last seen at `pose`.
    pub fn rejoin(&mut self, flow: &Flow, id: CarId, pose: &Pose, time: f64) {
        if let Some(due) = flow.car(id, time) {
            self.easing.insert(id, (pose.offset_from(&due.motion.pose), time));
        }
    }

    /// Takes the host's word, and returns the berths that it may have changed.
    pub fn follow(&mut self, statuses: Option<BTreeMap<CarId, Status>>) -> Vec<u32> {
        let old = std::mem::replace(&mut self.statuses, statuses);
        old.iter().chain(&self.statuses).flat_map(BTreeMap::keys).map(|id| id.berth).collect()
    }

    /// Lets the time pass.
    pub fn advance(&mut self, time: f64) {
        self.easing.retain(|_, (_, since)| (time - *since).abs() < EASING);
    }
}
