//! A trailer, or any part that is jointed to a replica.
//!
//! The joint and the part's own wheels move it much as they move the real one, so it is left to
//! local physics, and only the difference in its pose *relative to the vehicle* is taken out. That
//! is a swing about the hitch, which the joint does not resist. A part whose joint is gone is *loose*,
//! and its pose is in the world instead.

use glam::DVec3;

use super::publishing::centre_shift;
use super::reconcile::Drift;
use crate::model::{
    Channel, Handle, Interpolation, Item, Motion, Pose, Snapshot, Steering, Twist, ValueSample,
    Values, WorldTime,
};

/// The most attached bodies of one vehicle.
pub const MAX_PARTS: usize = 16;

/// The share of the error that is taken out each second.
const RATE: f64 = 6.0;
/// Beyond this many metres and radians, the part is put in its place.
const LOST_DISTANCE: f64 = 4.0;
const LOST_ANGLE: f64 = 1.5;
/// Within this many it is left alone, and can sleep.
const CLOSE_DISTANCE: f64 = 0.02;
const CLOSE_ANGLE: f64 = 0.01;

/// A new joint has pulled its two bodies together after this many seconds.
const HITCHING_TIME: f64 = 0.25;

/// Whether it is loose, a position and a quaternion.
const WIDTH: usize = 8;
const POSITION: Channel = Channel::symmetric(Motion::MAX_DISTANCE, 0.005, Interpolation::None);
const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);
/// The furthest that a part can be from its vehicle along each axis, unless it is loose, in metres.
const REACH: f64 = 1000.0;

/// An entry of a vehicle's list of attached bodies.
#[derive(Clone, Copy, Debug)]
pub struct PartListing {
    /// The engine's id of its body, and that body's pose. None if it has been freed.
    pub body: Option<(u64, Pose)>,
    /// The pose of the vehicle's own.
    pub vehicle: Pose,
    /// The vehicle that the part is in its own right, if any.
    pub own: Option<Handle>,
    /// Whether joints lead to it from the vehicle.
    pub is_jointed: bool,
}

/// A part's pose, and what that is relative to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pose: Pose,
    is_loose: bool,
}

impl Place {
    fn of(part: &Pose, vehicle: &Pose, is_loose: bool) -> Self {
        Self { pose: if is_loose { *part } else { part.relative_to(vehicle) }, is_loose }
    }

    fn in_world(&self, vehicle: &Pose) -> Pose {
        if self.is_loose { self.pose } else { self.pose.within(vehicle) }
    }
}

/// One attached part.
#[derive(Debug)]
pub(super) struct Part {
    item: Item,
    id: Option<u64>,
    own: Option<Handle>,
    /// One that has never been counts as held by something else, until its authority says that it is loose.
    is_jointed: bool,
    /// As this peer has last seen it.
    place: Place,
    /// As it stood when it was attached, relative to the vehicle's origin. None until it has been seen.
    hitched: Option<Pose>,
    /// The seconds for which it has been seen so.
    hitched_for: f64,
    /// On a replica: of its poses in the authority's terms.
    drift: Drift,
    was_sent_loose: bool,
    /// Its pose in the world before and after its correction in the last tick.
    pub shift: Option<(Pose, Pose)>,
}

impl Part {
    /// One that every peer knows by `name`. It goes on as one of the `old` parts, if that has the same
    /// body.
    pub fn new(listing: &PartListing, name: &str, old: &mut Vec<Part>) -> Self {
        let PartListing { body, vehicle, own, is_jointed } = *listing;
        let (id, pose) = (body.map(|it| it.0), body.map_or(vehicle, |it| it.1));
        let can_come_off = |it: &Part| it.id == id && (it.is_jointed || it.is_loose());
        let is_loose = id.is_some() && !is_jointed && old.iter().any(can_come_off);
        let (item, place) = (Item::listed(name, WIDTH), Place::of(&pose, &vehicle, is_loose));
        match old.iter().position(|it| it.id == id && it.place.is_loose == is_loose) {
            Some(found) => Self { item, own, is_jointed, ..old.swap_remove(found) },
            None => Self {
                item,
                id,
                own,
                is_jointed,
                place,
                hitched: None,
                hitched_for: 0.0,
                drift: Drift::default(),
                was_sent_loose: false,
                shift: None,
            },
        }
    }

    /// The vehicle that it is in its own right, while it is jointed to this one.
    pub fn towed(&self) -> Option<Handle> {
        if self.place.is_loose { None } else { self.own }
    }

    /// Whether it has come off and is a vehicle, which needs nothing of this one.
    pub fn is_on_its_own(&self) -> bool {
        self.own.is_some() && self.place.is_loose
    }

    pub fn is_loose(&self) -> bool {
        self.place.is_loose
    }

    /// Forgets a vehicle that is gone, whose handle another may get.
    pub fn forget(&mut self, gone: Handle) {
        self.own.take_if(|own| *own == gone);
    }

    /// How far it reaches from its vehicle, in metres.
    pub fn distance(&self) -> f64 {
        if self.place.is_loose { 0.0 } else { self.place.pose.position.length() }
    }

    /// Adds its place to the vehicle's values.
    pub fn write(&self, values: &mut Values) {
        if self.id.is_none() || self.is_on_its_own() {
            return values.begin(self.item.away());
        }
        let Place { pose, is_loose } = self.place;
        values.begin(self.item);
        values.push(is_loose.into());
        values.extend(pose.position.to_array().map(|it| POSITION.quantise(it)));
        values.extend(pose.rotation.to_array().map(|it| ROTATION.quantise(it)));
    }

    /// Its place in `sample`, for a vehicle with this `centre` of mass. It is of no use while a joint here
    /// holds what is loose there.
    pub fn place_in(&self, sample: &ValueSample, centre: DVec3) -> Option<Place> {
        let steps = sample.earlier.of(self.item)?;
        let (is_loose, mut position) = (steps[0] != 0, POSITION.vector(&steps[1..]));
        if !is_loose {
            position -= centre_shift(&sample.earlier, centre);
        }
        let pose = Pose { position, rotation: Channel::rotation(&steps[4..]) };
        let is_usable =
            if is_loose { !self.is_jointed } else { position.abs().max_element() <= REACH };
        is_usable.then_some(Place { pose, is_loose })
    }

    /// Takes it for loose, at `pose`, if it is so where it was `sent` from.
    pub fn agree(&mut self, sent: &Place, pose: Pose) {
        if sent.is_loose && !self.is_loose() && pose.position.is_finite() {
            self.place = Place { pose, is_loose: true };
        }
    }

    /// Notes where it is, with nothing to follow.
    pub fn observe(&mut self, part: &Pose, vehicle: &Pose) {
        let place = Place::of(part, vehicle, self.place.is_loose);
        if place.pose.position.is_finite() && place.pose.rotation.is_finite() {
            self.place = place;
        }
    }

    /// Notes that it has stood as it does for a further `step`, behind a vehicle with this `centre` of mass.
    pub fn settle(&mut self, centre: DVec3, step: f64) {
        if self.hitched_for < HITCHING_TIME && !self.is_loose() {
            let pose = self.place.pose;
            self.hitched = Some(Pose { position: pose.position + centre, ..pose });
            self.hitched_for += step;
        }
    }

    /// Its place when it was attached. A teleport goes by that, since its vehicle may have rolled over.
    pub fn hitched_place(&self, centre: DVec3) -> Option<Place> {
        let pose = self.hitched.map(|it| Pose { position: it.position - centre, ..it })?;
        (!self.is_loose()).then_some(Place { pose, is_loose: false })
    }

    /// `sent` is the real part's place when its vehicle was as in the snapshot `known`. `time` is the
    /// one that the vehicle shows.
    pub fn steer(
        &mut self,
        part: &Motion,
        vehicle: &Motion,
        sent: Place,
        known: &Snapshot,
        time: WorldTime,
        step: f64,
    ) -> Steering {
        self.observe(&part.pose, &vehicle.pose);
        if std::mem::replace(&mut self.was_sent_loose, sent.is_loose) != sent.is_loose {
            self.drift = Drift::default();
        }
        // A small error in the vehicle's heading would be a large one at the end of a chain, so the
        // two are compared in the world's axes.
        let offset = |pose: Pose, from: &Pose| match sent.is_loose {
            true => pose,
            false => Pose { position: pose.position - from.position, ..pose },
        };
        let (here, there) = (
            offset(part.pose, &vehicle.pose),
            offset(sent.in_world(&known.motion.pose), &known.motion.pose),
        );
        self.drift.note(time, here);
        let error = match self.drift.error(known.world_time(), &there) {
            Some(error) => error,
            None if sent.is_loose && !part.velocity.is_within(1.0, 1.0) => return Steering::Leave,
            None => {
                let now = Place::of(&part.pose, &vehicle.pose, sent.is_loose);
                offset(now.in_world(&known.motion.pose), &known.motion.pose).offset_from(&there)
            }
        };
        if !error.is_within(LOST_DISTANCE, LOST_ANGLE) {
            let mut to = self.jump(vehicle, Some(sent));
            to.velocity = if sent.is_loose { part.velocity } else { to.velocity };
            return Steering::Jump(to);
        }
        if error.is_within(CLOSE_DISTANCE, CLOSE_ANGLE) {
            return Steering::Leave;
        }
        let shift = error * (-RATE * step).max(-1.0);
        self.drift.correct(shift);
        Steering::Shift(Motion { pose: part.pose.moved(shift), ..*part })
    }

    /// Where it goes when its vehicle has jumped: to that `place`, or else as it was.
    pub fn jump(&mut self, vehicle: &Motion, place: Option<Place>) -> Motion {
        let place = place.unwrap_or(self.place);
        let pose = place.in_world(&vehicle.pose);
        self.observe(&pose, &vehicle.pose);
        self.drift = Drift::default();
        let swing = vehicle.velocity.angular.cross(pose.position - vehicle.pose.position);
        let velocity = Twist { linear: vehicle.velocity.linear + swing, ..vehicle.velocity };
        Motion { pose, velocity: if place.is_loose { Twist::ZERO } else { velocity } }
    }
}
