//! Passengers: bodies whose pose is relative to another vehicle.

use crate::model::{Handle, LocalTime, Moment, Motion, Pose, Twist};

/// A passenger passes through its old carrier for this many ticks, so that it can step away. In the
/// tick of that step, a kinematic body would sweep the vehicle along.
const ALIGHTING_TICKS: f64 = 4.0;
/// A replica without physics glides out of its seat, and passes through for this many seconds.
const GLIDING_TIME: f64 = 0.6;

#[derive(Debug)]
struct Ride {
    /// None once that vehicle is gone.
    carrier: Option<Handle>,
    /// The carrier's pose and velocity in the last tick.
    frame: Pose,
    velocity: Twist,
    /// The passenger's pose relative to that.
    relative: Option<Pose>,
    /// Where the engine has it after that. While the game has not moved it since, the same relative
    /// pose is used again, so that rounding does not add up.
    put: Option<Pose>,
}

/// What one body rides in, or has just left.
#[derive(Debug, Default)]
pub(super) struct Riding {
    ride: Option<Ride>,
    /// The carrier that it has just left, and until when the two do not collide.
    alighting: Option<(Handle, LocalTime)>,
}

impl Riding {
    /// The pose of what it rides in.
    pub fn frame(&self) -> Option<Pose> {
        self.ride.as_ref().map(|ride| ride.frame)
    }

    /// Gets into a `carrier` at a pose, or out, and returns the last motion of the one that it has left.
    pub fn board(&mut self, carrier: Option<(Handle, Pose)>, last_tick: &Moment) -> Option<Motion> {
        let old = self.ride.as_ref().map(|ride| ride.carrier);
        if old == carrier.map(|(handle, _)| Some(handle)) {
            return None;
        }
        let until = last_tick.local + (ALIGHTING_TICKS - 0.5) * last_tick.step;
        self.alighting = old.flatten().map(|old| (old, until));
        let left = self.ride.as_ref().map(|it| Motion { pose: it.frame, velocity: it.velocity });
        self.ride = carrier.map(|(handle, frame)| Ride {
            carrier: Some(handle),
            frame,
            velocity: Twist::ZERO,
            relative: None,
            put: None,
        });
        left
    }

    /// The vehicle that it rides in, unless that is gone.
    pub fn carrier(&self) -> Option<Handle> {
        self.ride.as_ref()?.carrier
    }

    /// Lets a replica that has just got out pass through its old carrier until it is clear of that.
    pub fn glide_out(&mut self) {
        if let Some((_, until)) = &mut self.alighting {
            *until = *until + GLIDING_TIME;
        }
    }

    /// The pose that is published for a body at `pose`: relative to its carrier, if it has one.
    pub fn travelling_pose(&self, pose: Pose) -> Pose {
        match &self.ride {
            Some(Ride { relative: Some(relative), put, .. }) if *put == Some(pose) => *relative,
            Some(ride) => pose.relative_to(&ride.frame),
            None => pose,
        }
    }

    /// Notes that the carrier moves as `frame` now, with the passenger at `relative` if that is known.
    pub fn move_on(&mut self, frame: Motion, relative: Option<Pose>) {
        self.move_to(frame.pose, relative);
        if let Some(ride) = &mut self.ride {
            ride.velocity = frame.velocity;
        }
    }

    /// Notes a new pose of the carrier alone.
    pub fn move_to(&mut self, frame: Pose, relative: Option<Pose>) {
        if let Some(ride) = &mut self.ride {
            (ride.frame, ride.relative, ride.put) = (frame, relative, None);
        }
    }

    /// Notes where the engine has the passenger after that.
    pub fn note_put(&mut self, pose: Pose) {
        if let Some(ride) = &mut self.ride {
            ride.relative.get_or_insert(pose.relative_to(&ride.frame));
            ride.put = Some(pose);
        }
    }

    /// The vehicles that it does not collide with in the tick at `now`.
    pub fn passed(&self, now: LocalTime) -> impl Iterator<Item = Handle> + use<> {
        let alighting = self.alighting.filter(|(_, until)| now < *until).map(|(old, _)| old);
        self.carrier().into_iter().chain(alighting)
    }

    /// Forgets a vehicle that is gone, whose handle another may get.
    pub fn forget(&mut self, gone: Handle) {
        self.alighting.take_if(|(old, _)| *old == gone);
        if let Some(ride) = &mut self.ride {
            _ = ride.carrier.take_if(|it| *it == gone);
        }
    }
}
