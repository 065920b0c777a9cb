//! A car integrated in small steps, sent 20 times a second over the seeded link, and drawn 60 times
//! a second. Both ends share a clock.

use vehicle_replica_core::glam::{DQuat, DVec3};
use vehicle_replica_core::link::{Conditions, Delivery, Link, Packet};
use vehicle_replica_core::model::{
    Hull, Motion, Outlook, Pose, Profile, SharedTime, Snapshot, Twist, Values, WorldTime, predict,
};
use vehicle_replica_core::vehicle::{Replica, Tick};

const FRAME: f64 = 1.0 / 60.0;
const FRAMES: usize = 30 * 60;
const WARM_UP: usize = 3 * 60;
const SUBSTEPS: usize = 50;
/// Largest values depend on where the losses fall, so each figure is the mean over these seeds.
const SEEDS: u64 = 10;

#[derive(Clone, Copy)]
pub enum Path {
    /// 20 m/s on a radius of 30 m.
    Circle,
    /// Between 16 and 24 m/s, at up to 0.5 rad/s.
    Slalom,
}

impl Path {
    fn speed_and_yaw_rate(self, time: f64) -> (f64, f64) {
        match self {
            Self::Circle => (20.0, 20.0 / 30.0),
            Self::Slalom => (20.0 + 4.0 * (1.2 * time).sin(), 0.5 * time.sin()),
        }
    }

    /// The car at each small step, by the midpoint rule and with nothing from the closed form.
    fn integrate(self) -> Vec<Motion> {
        let step = FRAME / SUBSTEPS as f64;
        let (mut position, mut heading) = (DVec3::ZERO, 0.0);
        let forward = |heading: f64| DVec3::new(heading.sin(), 0.0, heading.cos());
        (0..=FRAMES * SUBSTEPS)
            .map(|index| {
                let time = index as f64 * step;
                let (speed, yaw_rate) = self.speed_and_yaw_rate(time);
                let motion = Motion {
                    pose: Pose { position, rotation: DQuat::from_rotation_y(heading) },
                    velocity: Twist {
                        linear: forward(heading) * speed,
                        angular: DVec3::Y * yaw_rate,
                    },
                };
                let (speed, yaw_rate) = self.speed_and_yaw_rate(time + step / 2.0);
                position += forward(heading + yaw_rate * step / 2.0) * speed * step;
                heading += yaw_rate * step;
                motion
            })
            .collect()
    }
}

#[derive(Default)]
pub struct Figures {
    /// Mean error of carrying the newest snapshot to the present.
    pub prediction: f64,
    /// Largest change of the drawn velocity in one frame.
    pub velocity_change: f64,
    /// The most by which a drawn step is longer than the car's own at the drawn time.
    pub extra_step: f64,
    /// Mean offset.
    pub delay: f64,
    /// Mean distance from the car's present position.
    pub gap: f64,
    /// Mean distance from the car's position at the drawn time.
    pub path_error: f64,
}

struct Frame {
    now: f64,
    offset: f64,
    drawn: DVec3,
    predicted: DVec3,
}

/// If not `blended`, the replica's path is drawn directly.
pub fn measure(path: Path, round_trip: f64, profile: &Profile, blended: bool) -> Figures {
    let car = path.integrate();
    let at = |time: f64| {
        let index = time / FRAME * SUBSTEPS as f64;
        car[index as usize].lerp(&car[index as usize + 1], index.fract()).pose.position
    };
    let mut figures = Figures::default();
    for seed in 0..SEEDS {
        let link = Link::new(
            Conditions { round_trip, jitter: 0.1, loss: 0.02, ..Conditions::default() },
            seed,
        );
        let frames = draw(&car, link, profile, blended);
        let truth = |frame: &Frame| at(frame.now - frame.offset);
        let mean = |value: &dyn Fn(&Frame) -> f64| {
            frames.iter().map(value).sum::<f64>() / frames.len() as f64 / SEEDS as f64
        };
        let largest = |value: &dyn Fn(&[Frame]) -> f64| {
            frames.windows(3).map(value).fold(0.0, f64::max) / SEEDS as f64
        };
        figures.prediction += mean(&|frame| frame.predicted.distance(at(frame.now)));
        figures.delay += mean(&|frame| frame.offset);
        figures.gap += mean(&|frame| frame.drawn.distance(at(frame.now)));
        figures.path_error += mean(&|frame| frame.drawn.distance(truth(frame)));
        figures.velocity_change +=
            largest(&|f| (f[2].drawn - 2.0 * f[1].drawn + f[0].drawn).length() / FRAME);
        figures.extra_step +=
            largest(&|f| f[1].drawn.distance(f[0].drawn) - truth(&f[1]).distance(truth(&f[0])));
    }
    figures
}

fn draw(car: &[Motion], mut link: Link, profile: &Profile, blended: bool) -> Vec<Frame> {
    let (mut replica, mut newest) = (Replica::default(), Snapshot::default());
    let (mut frames, outlook, hull) = (Vec::new(), Outlook::default(), &Hull::default());
    for frame in 0..FRAMES {
        let now = frame as f64 * FRAME;
        if frame % 3 == 0 {
            let bytes = frame.to_le_bytes().to_vec();
            link.send(
                2,
                Packet { from: 1, channel: 0, delivery: Delivery::Unreliable, bytes },
                now,
            );
        }
        while let Some(packet) = link.receive(2, now) {
            let sent = usize::from_le_bytes(packet.bytes.try_into().unwrap());
            let snapshot = Snapshot {
                time: sent as f64 * FRAME,
                motion: car[sent * SUBSTEPS],
                ..Snapshot::default()
            };
            replica.receive(&snapshot, &Values::default(), SharedTime(now));
            newest = if snapshot.time > newest.time { snapshot } else { newest };
        }
        let glided = replica.glide(
            Pose::default(),
            &Tick {
                now: WorldTime(now),
                lead: 0.0,
                step: FRAME,
                profile,
                outlook,
                hull,
                neighbours: &[],
            },
        );
        if frame >= WARM_UP {
            let offset = replica.stats(WorldTime(now)).offset;
            let direct = replica.predicted(WorldTime(now - offset)).unwrap();
            frames.push(Frame {
                now,
                offset,
                drawn: if blended { glided.unwrap().0 } else { direct }.pose.position,
                predicted: predict(&newest, profile.prediction, now - newest.time).pose.position,
            });
        }
    }
    frames
}
