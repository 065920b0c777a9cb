//! One car on two peers, a fixed lag apart.

use std::collections::VecDeque;

use glam::DVec3;
use rand::{RngExt, SeedableRng};

use crate::model::{
    Controls, Events, Handle, Item, LocalTime, Moment, Motion, Reading, SharedTime, Snapshot,
    Twist, Values, WorldTime,
};
use crate::vehicle::Fleet;

pub const STEP: f64 = 1.0 / 60.0;
pub const GRAVITY: DVec3 = DVec3::new(0.0, -9.8, 0.0);
const CAR: Handle = Handle(0);
/// From the middle to an axle, in metres.
const AXLE: f64 = 1.4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Car {
    pub motion: Motion,
    /// The angle of the front wheels.
    pub steering: f64,
    /// The most that an axle's tyres push sideways, in metres a second squared.
    pub grip: f64,
    /// Whether the tyres work their speed out from positions, and the motion that they last saw.
    pub derives_speed: bool,
    last: Motion,
}

impl Car {
    pub fn at_speed(speed: f64) -> Self {
        let mut motion = Motion::default();
        motion.velocity.linear.z = speed;
        let last = Motion { pose: motion.pose.moved(motion.velocity * -STEP), ..motion };
        Self { motion, last, grip: 9.0, ..Self::default() }
    }

    /// Its speed along its own sideways axis and its yaw rate, as they are seen since it was `before`.
    pub fn manner(&self, before: &Self) -> (f64, f64) {
        let moved = self.motion.pose.offset_from(&before.motion.pose) / STEP;
        (moved.linear.dot(self.motion.pose.rotation * DVec3::X), moved.angular.y)
    }

    fn step(&mut self) {
        let Motion { pose, velocity } = self.motion;
        let felt =
            if self.derives_speed { pose.offset_from(&self.last.pose) / STEP } else { velocity };
        let [side, roof, nose] = [DVec3::X, DVec3::Y, DVec3::Z].map(|axis| pose.rotation * axis);
        let mut push = Twist { linear: GRAVITY, ..Twist::ZERO };
        let spring = 9.8 - 80.0 * pose.position.y - 8.0 * velocity.linear.y;
        if spring > 0.0 {
            push.linear.y += spring;
            push.angular += roof.cross(DVec3::Y) * 80.0 - velocity.angular.with_y(0.0) * 8.0;
            for (arm, angle) in [(AXLE, self.steering), (-AXLE, 0.0)] {
                let across = (side - nose * angle).with_y(0.0).normalize();
                let slip = (felt.linear + felt.angular.cross(nose * arm)).dot(across);
                let force =
                    (-slip * if arm > 0.0 { 10.0 } else { 14.0 }).clamp(-self.grip, self.grip);
                push +=
                    Twist { linear: across, angular: DVec3::Y * (arm / 2.0) + nose * 0.1 } * force;
            }
        }
        let velocity = velocity + push * STEP;
        (self.last, self.motion) =
            (self.motion, Motion { pose: pose.moved(velocity * STEP), velocity });
    }
}

/// How the game lists the steering: its place among three controls, and its steps to a radian.
#[derive(Clone, Copy, Debug)]
pub struct Wiring(pub usize, pub f64);

/// One tick on both peers.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub real: Car,
    pub shown: Car,
    pub has_sent: bool,
}

impl Frame {
    pub fn gap(&self) -> f64 {
        self.real.motion.pose.position.distance(self.shown.motion.pose.position)
    }
}

pub struct Road {
    pub real: Car,
    pub shown: Car,
    /// None for a game that lists no controls.
    pub wiring: Option<Wiring>,
    /// Whether the second peer drives the car, ahead of the first.
    is_driven: bool,
    fleets: [Fleet; 2],
    lag: usize,
    in_flight: VecDeque<Option<(Snapshot, Values)>>,
    tick: u32,
}

impl Road {
    /// With snapshots that take `lag` ticks.
    pub fn new(car: Car, lag: usize, is_driven: bool) -> Self {
        let mut fleets = [Fleet::default(), Fleet::default()];
        for (fleet, is_own) in fleets.iter_mut().zip([true, false]) {
            fleet.add(CAR);
            fleet.wake(CAR).list(0, is_own, None, None);
            fleet.seat(CAR, true, is_driven && !is_own, true);
        }
        let (wiring, in_flight) = (Some(Wiring(0, 500.0)), VecDeque::new());
        Self { real: car, shown: car, wiring, is_driven, fleets, lag, in_flight, tick: 0 }
    }

    /// Drives on, with the `steering` for each tick.
    pub fn drive(&mut self, seconds: f64, mut steering: impl FnMut() -> f64) -> Vec<Frame> {
        (0..(seconds / STEP).round() as u32).map(|_| self.tick(steering())).collect()
    }

    fn tick(&mut self, steering: f64) -> Frame {
        self.tick += 1;
        let time = f64::from(self.tick) * STEP;
        let (local, shared, world) = (LocalTime(time), SharedTime(time), WorldTime(time));
        let now = Moment { local, shared, world, step: STEP, has_lead: true, is_settling: false };
        let events = &mut Events::default();
        for (fleet, car) in self.fleets.iter_mut().zip([&mut self.real, &mut self.shown]) {
            car.step();
            let reading = Reading { motion: car.motion, gravity: GRAVITY, ..Reading::default() };
            let steered = fleet.step(CAR, &reading, &now, events).0;
            car.motion = steered.outcome(car.motion);
            if matches!(steered, crate::model::Steering::Jump(_)) {
                car.last.pose = car.motion.pose.moved(car.motion.velocity * -STEP);
            }
        }
        let [authority, replica] = &mut self.fleets;
        self.real.steering = steering;
        let mut values = Values::default();
        if let Some(Wiring(place, scale)) = self.wiring {
            // A throttle that does nothing flickers beside the steering.
            let mut controls = [self.tick as i32 % 2 * 900; 3];
            controls[place] = (steering * scale).round() as i32;
            authority.take_controls(CAR, Controls::from_iter(controls), &now);
            values.begin(Item::CONTROLS);
            values.extend(controls);
            let channel =
                crate::model::Channel::symmetric(1e6, 1.0, crate::model::Interpolation::Linear);
            let sample = replica.get(CAR).sample(world);
            self.shown.steering = sample.map_or(0.0, |it| it.value(1 + place, &channel) / scale);
        }
        if self.is_driven {
            self.shown.steering = steering;
        }
        authority.get_mut(CAR).set_values(&values);
        replica.get_mut(CAR).set_values(&values);
        let mut sent = None;
        authority.publish(&now, |_, _, snapshot, values| sent = Some((*snapshot, values.clone())));
        let frame = Frame { real: self.real, shown: self.shown, has_sent: sent.is_some() };
        self.in_flight.push_back(sent);
        if self.in_flight.len() >= self.lag
            && let Some(Some((snapshot, values))) = self.in_flight.pop_front()
        {
            replica.receive(CAR, &snapshot, &values, 0, &now, events);
        }
        frame
    }
}

/// A driver's irregular taps, which the game eases to this `lock` in an eighth of a second.
pub fn taps(lock: f64) -> impl FnMut() -> f64 {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let (mut key, mut left, mut wheel) = (0.0_f64, 0, 0.0_f64);
    move || {
        left -= 1;
        if left <= 0 {
            key = if key == 0.0 { [-1.0, 1.0][random.random_range(0..2)] } else { 0.0 };
            left = if key == 0.0 { random.random_range(8..40) } else { random.random_range(5..15) };
        }
        wheel += (key - wheel).clamp(-8.0 * STEP, 8.0 * STEP);
        wheel * lock
    }
}

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}
