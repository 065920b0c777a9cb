//! Where a traffic car that has become a physics vehicle should steer, and how fast it should go.

use glam::DVec3;

use super::{Car, Route};
use crate::model::{Hull, Motion, Mover, Pose, flat};

/// Further than this from its line in metres, or from its direction as a cosine, it has crashed.
const ASTRAY_DISTANCE: f64 = 4.0;
const ASTRAY_COSINE: f64 = 0.3;
/// It steers for the point this many seconds ahead, or at least this many metres.
const AIM_TIME: f64 = 0.45;
const AIM_DISTANCE: f64 = 4.0;
/// To make up time, it goes this much faster at most, and by this many m/s for each metre.
const HURRY_FACTOR: f64 = 1.3;
const HURRY_RATE: f64 = 1.0;
/// Within this many metres of its place, a car is on time.
const ON_TIME: f64 = 0.7;
/// The braking that it plans with, in m/s², and the gap that it stops at, in metres.
const BRAKING: f64 = 4.0;
const STOPPING_GAP: f64 = 2.0;
/// Seconds until its speed follows what is asked.
const REACTION: f64 = 0.5;
/// How far apart the places are that it checks for obstacles, and how far ahead they go, in metres.
const STRIDE: f64 = 1.5;
const FURTHEST: f64 = 150.0;
/// Obstacles are expected to go straight on for this many seconds.
const FORESIGHT: f64 = 2.0;

/// Other peers learn of its controls a lag later, and their crash is the same only if those have not
/// changed. So it leaves them be from this many seconds before a crash to this many after,
const FROZEN_BEFORE: f64 = 0.6;
const FROZEN_AFTER: f64 = 0.6;
/// if the two close faster than this, in metres a second.
const CRASH_SPEED: f64 = 6.0;
/// The built-in bot's hardest speeding up and braking, in m/s², and how fast that changes, in m/s³.
const THRUST: f64 = 3.5;
const HARDEST_BRAKING: f64 = 8.0;
const JERK: f64 = 14.0;
/// How quickly it takes out a wrong speed, per second.
const EAGERNESS: f64 = 4.0;

/// Another vehicle or a person.
pub type Obstacle = Mover;

/// What a bot is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guidance {
    /// In metres a second.
    pub speed: f64,
    /// In radians to the left for each metre.
    pub curvature: f64,
}

impl Guidance {
    /// In radians a second, for a car at `speed`. One that stands must still know which way to steer.
    pub fn turn_rate(&self, speed: f64) -> f64 {
        self.curvature * speed.max(3.0)
    }
}

impl Car {
    /// Whether its physics vehicle at `place` keeps to the timetable. Two that do need not mind each
    /// other.
    pub fn is_on_time(&self, place: &Motion) -> bool {
        self.motion.pose.position.distance(place.pose.position) < ON_TIME
    }
}

/// Keeps one car on its lane.
#[derive(Debug, Default)]
pub struct LaneKeeper {
    distance: Option<f64>,
    frozen_until: Option<f64>,
    acceleration: f64,
}

impl LaneKeeper {
    /// Finds the car on its lane, and returns how far along it is. `car` is its middle, facing +Z.
    pub fn follow(&mut self, route: &Route, car: &Motion) -> f64 {
        let position = car.pose.position;
        let near = self.distance.map(|near| route.locate(position, near));
        *self.distance.insert(near.unwrap_or_else(|| route.search(position)))
    }

    /// For a car that is known to be `distance` along its lane.
    pub fn starting_at(distance: f64) -> Self {
        Self { distance: Some(distance), ..Self::default() }
    }

    /// How far ahead of its middle a car must look, in metres.
    pub fn outlook(car: &Mover) -> f64 {
        let speed = car.motion.velocity.linear.length() + 2.0;
        (speed * speed / (2.0 * BRAKING) + speed * REACTION + STOPPING_GAP + car.hull.half_size.z)
            .min(FURTHEST)
    }

    /// Whether the controls should stay as they are at `time`, for a crash's sake.
    pub fn is_frozen(&mut self, car: &Mover, obstacles: &[Obstacle], time: f64) -> bool {
        let is_crashing = |other: &Obstacle| {
            let closing = other.motion.velocity.linear - car.motion.velocity.linear;
            let meets =
                || car.hull.meets(&car.motion.pose, &other.hull, &other.motion.pose, closing, 0.3);
            closing.length() > CRASH_SPEED && meets().is_some_and(|when| when < FROZEN_BEFORE)
        };
        if obstacles.iter().any(is_crashing) {
            self.frozen_until = Some(time + FROZEN_AFTER);
        }
        self.frozen_until.is_some_and(|until| (until - FROZEN_AFTER..until).contains(&time))
    }

    /// For the built-in bot: the acceleration for the coming `step`, from `speed` towards `wanted`.
    pub fn accelerate(&mut self, speed: f64, wanted: f64, step: f64) -> f64 {
        let goal = if wanted < 0.2 { -HARDEST_BRAKING } else { (wanted - speed) * EAGERNESS };
        let change = goal.clamp(-HARDEST_BRAKING, THRUST) - self.acceleration;
        self.acceleration += change.clamp(-JERK * step, JERK * step);
        self.acceleration
    }

    /// `due` is its place in the flow. `wall` is how far ahead of its middle scenery blocks it.
    pub fn guide(
        &mut self,
        route: &Route,
        car: &Mover,
        due: Option<&Car>,
        obstacles: &[Obstacle],
        wall: Option<f64>,
    ) -> Guidance {
        let Motion { pose, velocity } = car.motion;
        let distance = self.follow(route, &car.motion);
        let line = route.motion(distance, 1.0);
        let ahead = pose.rotation * DVec3::Z;
        if flat(pose.position - line.pose.position).length() > ASTRAY_DISTANCE
            || ahead.dot(line.velocity.linear) < ASTRAY_COSINE
            || (pose.rotation * DVec3::Y).y < 0.5
        {
            return Guidance { speed: 0.0, curvature: 0.0 };
        }
        let speed = velocity.linear.dot(ahead).max(0.0);
        let aim = route.motion(distance + (speed * AIM_TIME).max(AIM_DISTANCE), 0.0).pose.position;
        let aim = flat(aim - pose.position);
        // In a bend, a car's middle does not move quite where its nose points.
        let course = (flat(velocity.linear) + flat(ahead)).normalize_or(ahead);
        let curvature = 2.0 * course.cross(aim).y / aim.length_squared().max(1.0);

        let usual = route.speed_at(distance).min(route.speed_at(distance + speed * 0.3));
        let wanted = due.map_or(usual, |due| {
            due.motion.velocity.linear.length() + HURRY_RATE * route.between(distance, due.distance)
        });
        let nose = car.hull.half_size.z;
        let end = (!route.is_loop() && due.is_none())
            .then(|| route.length() - distance + nose + STOPPING_GAP);
        let stops = [wall, end]
            .into_iter()
            .flatten()
            .map(|free| safe_speed(free - nose - speed * REACTION, 0.0));
        let limits = obstacles.iter().filter_map(|it| limit(route, distance, car, speed, it));
        Guidance {
            speed: limits.chain(stops).fold(wanted.clamp(0.0, usual * HURRY_FACTOR), f64::min),
            curvature,
        }
    }
}

fn safe_speed(gap: f64, leader: f64) -> f64 {
    (leader * leader + 2.0 * BRAKING * (gap - STOPPING_GAP)).max(0.0).sqrt()
}

/// The speed that keeps the car off `other`, if that is in its way now or is about to be.
fn limit(route: &Route, distance: f64, car: &Mover, speed: f64, other: &Obstacle) -> Option<f64> {
    let (outlook, apart) =
        (LaneKeeper::outlook(car), other.motion.pose.position - car.motion.pose.position);
    let reach = outlook + other.hull.radius() + other.motion.velocity.linear.length() * FORESIGHT;
    if apart.length() > reach || apart.dot(car.motion.pose.rotation * DVec3::Z) < 0.0 {
        return None;
    }
    let height = car.motion.pose.position.y - route.motion(distance, 0.0).pose.position.y;
    let hull = Hull::cuboid(DVec3::Y * height, car.hull.half_size + DVec3::new(0.1, 0.5, 0.0));
    let mut gaps = (1..).map(|stride| f64::from(stride) * STRIDE).take_while(|gap| *gap < outlook);
    gaps.find_map(|gap| {
        let place = route.motion(distance + gap, 1.0);
        let along = other.motion.velocity.linear.dot(place.velocity.linear);
        let across = other.motion.velocity.linear - place.velocity.linear * along.max(0.0);
        let position = other.motion.pose.position + across * (gap / speed.max(3.0)).min(FORESIGHT);
        let there = Pose { position, ..other.motion.pose };
        hull.overlaps(&place.pose, &other.hull, &there).then(|| {
            safe_speed(gap - STRIDE - (speed - along).clamp(0.0, speed) * REACTION, along.max(0.0))
        })
    })
}
