//! On the host: which cars become physics vehicles, who simulates each, and when they go again.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Car, CarId, Flow};
use crate::model::{Motion, PeerId, flat};

/// Each berth is looked at once in this many ticks.
const SLICES: u32 = 6;
/// How far ahead it looks, in seconds: a round trip, a resend or two, and time to settle.
const NOTICE: f64 = 2.0;
/// A car must be this many times further away to go back than it was to change over.
const HYSTERESIS: f64 = 1.3;
/// Within this many metres and metres a second of its place, a car is in the flow.
const IN_FLOW_DISTANCE: f64 = 0.6;
const IN_FLOW_SPEED: f64 = 1.0;
/// Further than this from its place, in metres, it is in the way of those behind it.
const STRAGGLING: f64 = 2.0;
/// Those change over within this many metres of it.
const QUEUE_RADIUS: f64 = 12.0;
/// And further than this, it will not catch up.
const LOST: f64 = 15.0;
/// At the end of its lane, a car stays while a player is within this many metres.
const TOUCHING: f64 = 6.0;
/// It may stop this far beyond that end.
const OVERRUN: f64 = 50.0;
/// Another player must be nearer by this share and this many metres to get a car.
const NEARER_SHARE: f64 = 0.7;
const NEARER_DISTANCE: f64 = 3.0;
/// A car changes hands no more often than this, nor this soon before a crash, in seconds.
const SETTLING: f64 = 0.8;
/// A peer that has said nothing of a car for this many seconds does not have the traffic.
const PATIENCE: f64 = 4.0;
/// It is tried again after this many.
const SHUNNING: f64 = 20.0;
/// A new host skips this many serial numbers, which the last may have given out unknown to it.
const SERIAL_GAP: u32 = 1024;

/// The distances from a player that matter, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Radii {
    /// Cars that are about to come this near are physics vehicles.
    pub physics: f64,
    /// Nothing nearer appears or disappears.
    pub sight: f64,
}

/// A vehicle with a driver, or an avatar.
#[derive(Clone, Copy, Debug)]
pub struct Player {
    /// The peer that simulates it.
    pub peer: PeerId,
    /// Where it is and how it moves.
    pub motion: Motion,
}

/// A car that is a physics vehicle.
#[derive(Clone, Copy, Debug)]
pub struct Embodied {
    /// The car that it stands for.
    pub id: CarId,
    /// Of the point on the ground under its middle.
    pub motion: Motion,
    /// The peer that simulates it.
    pub authority: PeerId,
    /// Whether that has yet to say anything of it.
    pub is_unheard: bool,
    /// Whether a player has its seat.
    pub is_driven: bool,
}

/// What has become of a car that is not in the flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is a physics vehicle. The number is new for each change-over.
    Physical(u32),
    /// It is nowhere, until its place is out of sight.
    Gone,
}

/// What the host must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Tell every peer this status; none puts the car back in the flow.
    Set(CarId, Option<Status>),
    /// Have this peer simulate the car.
    Give(CarId, PeerId),
}

#[derive(Debug)]
struct Record {
    status: Status,
    given: f64,
}

/// The host's decisions.
#[derive(Debug, Default)]
pub struct Dispatcher {
    /// The peer that this runs on.
    host: PeerId,
    records: BTreeMap<CarId, Record>,
    /// The peers that have failed to take a car up, and until when they get no other.
    shunned: BTreeMap<PeerId, f64>,
    ticks: u32,
    serial: u32,
    /// Whether a car has had to stay distant for lack of room.
    pub overflowed: bool,
}

impl Dispatcher {
    /// For peer `host`, from `time` on, with the cars that are out of the flow already. Its vehicles'
    /// serial numbers start after theirs, and after `serial`.
    pub fn new(host: PeerId, serial: u32, statuses: &BTreeMap<CarId, Status>, time: f64) -> Self {
        let mut dispatcher = Self { host, serial, ..Self::default() };
        for (id, status) in statuses {
            dispatcher.note(Order::Set(*id, Some(*status)), time);
            if let Status::Physical(serial) = status {
                dispatcher.serial = dispatcher.serial.max(serial.saturating_add(SERIAL_GAP));
            }
        }
        dispatcher
    }

    /// One tick's orders, with at most `most` physics vehicles.
    pub fn tick(
        &mut self,
        flow: &Flow,
        time: f64,
        players: &[Player],
        cars: &[Embodied],
        (radii, most): (Radii, usize),
    ) -> Vec<Order> {
        self.ticks = self.ticks.wrapping_add(1);
        self.shunned.retain(|_, until| time < *until);
        let (slice, mut orders) = (self.ticks % SLICES, Vec::new());
        let is_seen =
            |at: DVec3| players.iter().any(|it| it.motion.pose.position.distance(at) < radii.sight);
        let gap = |car: &Embodied| {
            flow.car(car.id, time).map_or(f64::INFINITY, |due| offset(car, &due).0)
        };
        let stragglers: Vec<_> = cars
            .iter()
            .filter(|car| gap(car) > STRAGGLING && is_seen(car.motion.pose.position))
            .collect();
        let is_near_player = |motion: &Motion, factor: f64| {
            players.iter().any(|it| approach(motion, &it.motion, NOTICE).0 < radii.physics * factor)
        };
        let is_near_straggler = |motion: &Motion, factor: f64| {
            stragglers
                .iter()
                .any(|it| approach(motion, &it.motion, NOTICE).0 < QUEUE_RADIUS * factor)
        };

        for car in cars.iter().filter(|car| car.id.berth % SLICES == slice && !car.is_driven) {
            let due = flow.car(car.id, time);
            let is_alone = !is_near_player(&car.motion, HYSTERESIS);
            let is_in_flow = due.is_some_and(|due| {
                let (apart, slower) = offset(car, &due);
                apart < IN_FLOW_DISTANCE && slower < IN_FLOW_SPEED
            });
            // The others vanish at the end of the lane too, seen or not.
            let has_arrived = due.is_none()
                && is_at_end(flow, car)
                && players.iter().all(|it| {
                    it.motion.pose.position.distance(car.motion.pose.position) > TOUCHING
                });
            if has_arrived || is_alone && is_in_flow && !is_near_straggler(&car.motion, HYSTERESIS)
            {
                orders.push(Order::Set(car.id, None));
            } else if is_alone && gap(car) > LOST && !is_seen(car.motion.pose.position) {
                orders.push(Order::Set(car.id, Some(Status::Gone)));
            } else {
                orders.extend(self.reassign(car, players, time));
            }
        }
        for (id, _) in self
            .records
            .iter()
            .filter(|(id, it)| id.berth % SLICES == slice && it.status == Status::Gone)
        {
            let is_clear = |due: Car| {
                !is_seen(due.motion.pose.position) && !is_near_player(&due.motion, HYSTERESIS)
            };
            orders
                .extend(flow.car(*id, time).is_none_or(is_clear).then_some(Order::Set(*id, None)));
        }

        let mut count = cars.len();
        let is_in_reach = |berth: &u32| {
            let mut near =
                players.iter().map(|it| &it.motion).chain(stragglers.iter().map(|it| &it.motion));
            let radius = radii.physics.max(QUEUE_RADIUS);
            flow.lane(*berth)
                .is_some_and(|lane| near.any(|it| lane.route.may_meet(it, radius, NOTICE)))
        };
        let berths = (slice..flow.berths()).step_by(SLICES as usize).filter(is_in_reach);
        for car in berths.filter_map(|berth| flow.at(berth, time)) {
            // A queue may take only half of the room.
            let is_wanted = is_near_player(&car.motion, 1.0)
                || count < most / 2 && is_near_straggler(&car.motion, 1.0);
            if !is_wanted || self.records.contains_key(&car.id) {
                continue;
            }
            let mut others =
                players.iter().map(|it| &it.motion).chain(cars.iter().map(|it| &it.motion));
            if others.any(|other| is_taken(flow, &car, other)) {
                orders.push(Order::Set(car.id, Some(Status::Gone)));
            } else if count < most {
                (count, self.serial) = (count + 1, self.serial.wrapping_add(1));
                let peer =
                    self.nearest(&car.motion, players).map_or(self.host, |player| player.peer);
                orders.extend([
                    Order::Set(car.id, Some(Status::Physical(self.serial))),
                    Order::Give(car.id, peer),
                ]);
            } else {
                self.overflowed = true;
            }
        }
        orders.iter().for_each(|order| self.note(*order, time));
        orders
    }

    /// Notes an order, be it its own or not.
    pub fn note(&mut self, order: Order, time: f64) {
        match order {
            Order::Set(id, None) => _ = self.records.remove(&id),
            Order::Set(id, Some(status)) => {
                self.records.insert(id, Record { status, given: time });
            }
            Order::Give(id, _) => {
                self.records.get_mut(&id).into_iter().for_each(|it| it.given = time)
            }
        }
    }

    fn nearest<'a>(&self, car: &Motion, players: &'a [Player]) -> Option<&'a Player> {
        let able = players.iter().filter(|player| !self.shunned.contains_key(&player.peer));
        able.min_by(|one, two| nearness(car, one).total_cmp(&nearness(car, two)))
    }

    fn reassign(&mut self, car: &Embodied, players: &[Player], time: f64) -> Option<Order> {
        let waited = time - self.records.get(&car.id)?.given;
        if car.is_unheard && waited > PATIENCE {
            self.shunned.insert(car.authority, time + SHUNNING);
        }
        if car.is_unheard {
            return self
                .shunned
                .contains_key(&car.authority)
                .then_some(Order::Give(car.id, self.host));
        }
        let best = self.nearest(&car.motion, players).filter(|it| it.peer != car.authority)?;
        let owners = players.iter().filter(|player| player.peer == car.authority);
        let own = owners.map(|it| nearness(&car.motion, it)).fold(f64::INFINITY, f64::min);
        let (miss, when) = approach(&car.motion, &best.motion, SETTLING);
        let is_crashing = miss < 5.0
            && when > 0.0
            && (car.motion.velocity - best.motion.velocity).linear.length() > 3.0;
        let is_nearer =
            nearness(&car.motion, best) < (own * NEARER_SHARE).min(own - NEARER_DISTANCE);
        (is_nearer && !is_crashing && waited > SETTLING).then_some(Order::Give(car.id, best.peer))
    }
}

/// How far a car is from its place, and from its velocity there.
fn offset(car: &Embodied, due: &Car) -> (f64, f64) {
    let (one, two) = (&car.motion, &due.motion);
    let is_upright = (one.pose.rotation * DVec3::Y).dot(two.pose.rotation * DVec3::Y) > 0.9;
    let slower = flat(one.velocity.linear - two.velocity.linear).length();
    (one.pose.position.distance(two.pose.position), if is_upright { slower } else { f64::INFINITY })
}

/// The least distance between two within `horizon` if both go straight on, and when that is.
fn approach(one: &Motion, two: &Motion, horizon: f64) -> (f64, f64) {
    let (apart, closing) =
        (two.pose.position - one.pose.position, (two.velocity - one.velocity).linear);
    let when = (-apart.dot(closing) / closing.length_squared().max(1e-9)).clamp(0.0, horizon);
    ((apart + closing * when).length(), when)
}

/// Of two who will come as near, the one who comes sooner counts as nearer.
fn nearness(car: &Motion, player: &Player) -> f64 {
    let (miss, when) = approach(car, &player.motion, 2.0 * NOTICE);
    miss + 5.0 * when
}

/// Whether `other` stands where the car is, as after a teleport or at the start of a lane.
fn is_taken(flow: &Flow, car: &Car, other: &Motion) -> bool {
    let apart = other.pose.relative_to(&car.motion.pose).position.abs();
    flow.lane(car.id.berth).is_some_and(|lane| {
        apart.cmplt(DVec3::new(lane.car_width, 2.5, lane.car_length) * 0.9).all()
    })
}

fn is_at_end(flow: &Flow, car: &Embodied) -> bool {
    flow.lane(car.id.berth).is_some_and(|lane| {
        let apart =
            car.motion.pose.relative_to(&lane.route.motion(lane.route.length(), 0.0).pose).position;
        (-lane.car_length..OVERRUN).contains(&apart.z) && apart.x.abs() < lane.car_length
    })
}
