//! What a vehicle does with its body, tick by tick.

use glam::DVec3;

use super::Vehicle;
use crate::model::{
    Footprint, Handle, Hull, LocalTime, Moment, Motion, Mover, Outlook, Placement, Pose, Snapshot,
    Steering, Twist, Values, VehicleId, WorldTime,
};
use crate::vehicle::contact::{ContactSense, Governor, Push, REACH_TIME, Slider};
use crate::vehicle::mode::Mode;
use crate::vehicle::place::{ParkingHold, VoidHold};
use crate::vehicle::publishing::DeckMotion;
use crate::vehicle::riding::Riding;
use crate::vehicle::towing::Part;
use crate::vehicle::{Nearby, Replica};

/// Seconds between looks at a sleeping body, unless it has values that may change meanwhile.
const DOZE_TIME: f64 = 0.5;
/// The most vehicles below one, as a ferry, a truck and a car are below a load on its roof. Two that hover
/// side by side soon count more.
const MAX_STACK: u8 = 3;

/// What is known of the body, and what is pending for it.
#[derive(Debug, Default)]
pub(super) struct BodyState {
    /// Where the host has sent it, until its next step.
    pub placement: Option<Placement>,
    /// For a replica that has just become local: the velocity that it had without physics.
    pub takeover: Option<Twist>,
    /// How it was steered in its last step, and when that was.
    pub steered: Option<(Steering, LocalTime)>,
    /// On a replica: its pose before and after its correction in that step.
    pub shift: Option<(Pose, Pose)>,
    pub on_deck: Option<Box<DeckMotion>>,
    /// On the authority: the place that it must not fall from.
    pub parking: Option<Box<ParkingHold>>,
    /// On the authority, until it is known to have something below it.
    pub void: Option<Box<VoidHold>>,
    /// Some for a body that slides along what is in its way.
    pub slider: Option<Box<Slider>>,
    /// Whether it has had a step in this game.
    pub has_arrived: bool,
    /// When it last jumped.
    jumped: Option<LocalTime>,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    pub gravity: Option<DVec3>,
    /// None while physics does not move it.
    pub mass: Option<f64>,
    pub sense: ContactSense,
    pub push: Push,
    /// Whether it has been left without steps since its last, because it sleeps.
    pub is_dozing: bool,
    is_lagging: bool,
    /// On the host: what keeps it from falling.
    bearer: Bearer,
    /// Where it was first seen.
    pub home: Option<Pose>,
}

impl BodyState {
    pub fn has_jumped_at(&self, time: LocalTime) -> bool {
        self.jumped == Some(time)
    }

    /// Forgets what has held only for the place that it has just left.
    fn leave_place(&mut self) {
        (self.on_deck, self.void) = (None, Some(Box::default()));
        if let Some(slider) = &mut self.slider {
            slider.note_jump();
        }
    }
}

/// What the other vehicles mean for one in a tick.
#[derive(Clone, Copy, Debug)]
pub(in crate::vehicle) struct Setting<'a> {
    pub handle: Handle,
    pub nearby: &'a Nearby,
    /// If it is attached to another: whether that has had a pose.
    pub is_tug_placed: Option<bool>,
    /// If it stands on a replica: that one's pose before and after its last correction.
    pub deck_shift: Option<(Pose, Pose)>,
    /// If it is new: whether a vehicle that it could stand on has had no pose yet.
    pub may_deck_appear: bool,
}

/// What keeps a body from falling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::vehicle) enum Bearer {
    /// Something that is no vehicle, or its having no weight.
    #[default]
    Ground,
    /// Another vehicle, in a stack with so many below this one.
    Vehicles(u8),
    Nothing,
}

impl Vehicle {
    /// In the body's own axes.
    pub(crate) fn centre_of_mass(&self) -> DVec3 {
        self.body.centre_of_mass
    }

    /// The axis that it steers about.
    pub(in crate::vehicle) fn up(&self) -> DVec3 {
        self.body.sense.up()
    }

    /// As it was in the last step, or zero before the first.
    pub(crate) fn gravity(&self) -> DVec3 {
        self.body.gravity.unwrap_or_default()
    }

    /// The direction in which to look for what is under it, if it needs to know.
    pub fn ground_direction(&self) -> Option<DVec3> {
        let is_wanted = match self.mode.replica() {
            Some(replica) => replica.path().is_on_deck(),
            None => {
                self.entry.id.is_some() && (!self.body.is_dozing || self.body.parking.is_some())
            }
        };
        is_wanted.then(|| -self.body.sense.up())
    }

    /// Whether this peer has just spawned it or joined a game with it, so that it may be waiting for a deck.
    pub(in crate::vehicle) fn is_new_here(&self) -> bool {
        let awaits_deck = self.body.parking.as_ref().is_some_and(|it| it.awaits_deck());
        self.is_local() && (!self.body.has_arrived || awaits_deck)
    }

    /// Its size, about its centre of mass.
    pub fn hull(&self) -> Hull {
        let about_centre = |it: Hull| Hull { centre: it.centre - self.body.centre_of_mass, ..it };
        self.config.bounds.map_or_else(Hull::default, about_centre)
    }

    /// Where its body was when this peer first saw it.
    pub(crate) fn home(&self) -> Option<Pose> {
        self.body.home
    }

    /// Has it jump there, and stand.
    pub(crate) fn send_home(&mut self, time: WorldTime) {
        let origin = self.body.home.map(|pose| Motion { pose, velocity: Twist::ZERO });
        if let Some(visual) = &mut self.visual {
            visual.go_home();
        }
        self.body.placement = origin.map(|origin| Placement { time, origin, is_centre: true });
    }

    pub(in crate::vehicle) fn set_bearer(&mut self, bearer: Bearer) {
        self.body.bearer = bearer;
    }

    /// If it can keep `load` from falling: how many vehicles are then below that. One that hangs from the
    /// load, or rides in it, cannot.
    pub(in crate::vehicle) fn stack_under(&self, load: &Vehicle) -> Option<u8> {
        match self.body.bearer {
            _ if self.is_carried() => None,
            _ if self.config.profile.can_fly => Some(1),
            _ if self.is_local() => (self.hull().radius() >= load.hull().radius()).then_some(1),
            Bearer::Ground => Some(1),
            Bearer::Vehicles(count) => (count < MAX_STACK).then_some(count + 1),
            Bearer::Nothing => None,
        }
    }

    /// Whether it should be falling.
    pub(crate) fn is_unsupported(&self) -> bool {
        let floats = self.config.profile.can_fly || self.body.gravity == Some(DVec3::ZERO);
        self.body.bearer == Bearer::Nothing && !floats
    }

    /// Whether what is under it may have changed since that was last looked at.
    pub(crate) fn may_lack_support(&self) -> bool {
        !self.is_local() && (self.body.bearer != Bearer::Ground || !self.body.is_dozing)
    }

    /// Has a vehicle that becomes this peer's before it has had a pose start from `placement`.
    pub(crate) fn start_from(&mut self, placement: Placement) {
        self.body.placement = Some(placement);
    }

    /// Notes that the game has moved the body's origin to `origin`. Returns whether this peer
    /// simulates it, and so will tell the others.
    pub(in crate::vehicle) fn teleport(&mut self, origin: Motion, now: LocalTime) -> bool {
        let Some(publisher) = self.mode.publisher_mut() else { return false };
        publisher.teleported(origin, self.body.centre_of_mass, now);
        self.body.placement = None;
        if let Some(function) = &mut self.function {
            function.note_jump();
        }
        if let Some(visual) = &mut self.visual {
            visual.jump(origin.pose.rotation);
        }
        self.body.parking = self.body.parking.take().and_then(|it| it.after_jump());
        self.body.leave_place();
        true
    }

    /// Notes that its body is back in the world `now`, wherever the game has put it. The real one has
    /// jumped there, and a replica hides until it has heard where that is.
    pub(in crate::vehicle) fn come_back(&mut self, now: WorldTime) {
        self.body.leave_place();
        (self.body.parking, self.body.takeover) = (None, None);
        if let Some(function) = &mut self.function {
            function.note_jump();
        }
        if let Some(replica) = self.mode.replica_mut() {
            replica.come_back(now);
        } else if let Some(publisher) = self.mode.publisher_mut() {
            publisher.count_teleport();
        }
    }

    /// Whether it is a replica that has come back, and has had no pose since.
    pub(crate) fn is_returning(&self) -> bool {
        self.mode.replica().is_some_and(Replica::is_returning)
    }

    /// The position below which its next step needs to know if there is anything at all.
    pub fn place_in_question(&self) -> Option<DVec3> {
        self.body.void.as_ref().filter(|_| self.is_local())?.place_in_question()
    }

    /// Whether it hangs in its place for lack of that.
    pub(super) fn awaits_ground(&self) -> bool {
        self.is_local() && self.body.void.as_ref().is_some_and(|it| it.is_holding())
    }

    pub(super) fn note_jump(&mut self, now: &Moment) {
        self.body.jumped = Some(now.local);
        self.body.leave_place();
        if let Some(visual) = &mut self.visual {
            visual.start_afresh();
        }
    }

    /// Whether it lags `now`, if that is new.
    pub(in crate::vehicle) fn poll_lagging(&mut self, now: &Moment) -> Option<bool> {
        let profile = &self.config.profile;
        let is_lagging = match &self.mode {
            Mode::Replica(replica) if profile.ghost_after > 0.0 && !self.config.terms.is_prop => {
                replica.overdue_by(now.world, profile)? > profile.ghost_after
            }
            _ => false,
        };
        (std::mem::replace(&mut self.body.is_lagging, is_lagging) != is_lagging)
            .then_some(is_lagging)
    }

    /// The body for others to reckon with, unless it is carried or beyond the limits.
    pub(in crate::vehicle) fn mover(&self, motion: Motion, time: LocalTime) -> Option<Mover> {
        (motion.is_sane() && self.carrier().is_none()).then(|| Mover {
            motion,
            hull: self.hull(),
            is_own: self.is_local() || self.is_predicted(),
            is_real: self.is_local(),
            is_dozing: self.body.is_dozing,
            is_lagging: self.body.is_lagging,
            is_prop: self.is_loose(),
            mass: self.body.mass,
            pull: self.mode.replica().map_or(DVec3::ZERO, Replica::pull),
            time,
        })
    }

    /// Adds the memory that its next step reads, beside its own.
    pub(in crate::vehicle) fn trace(&self, footprint: &mut Footprint) {
        if let Some(replica) = self.mode.replica() {
            replica.trace(footprint);
            self.values.trace(footprint);
        }
        if let Some(publisher) = self.mode.publisher() {
            footprint.add(publisher);
        }
    }

    /// What the `governor` leaves of `steering`, unless that is all. With nothing in its reach that
    /// it could hit hard, a vehicle may fall, be carried or be thrown as fast as it is.
    pub(super) fn restrain(
        &self,
        governor: Governor,
        steering: Steering,
        body: &Motion,
        handle: Handle,
        nearby: &Nearby,
    ) -> Option<Steering> {
        let wanted = steering.outcome(*body);
        if let Steering::Jump(to) = steering {
            return governor.restrain(&to.pose, &to).map(Steering::Jump);
        }
        if self.mode.replica().is_some_and(Replica::is_homing) {
            return governor.restrain(&wanted.pose, &wanted).map(Steering::Shift);
        }
        let held = governor.restrain(&body.pose, &wanted)?;
        let travel = wanted.velocity.linear.length() * REACH_TIME
            + wanted.pose.position.distance(body.pose.position);
        let reach = travel + self.parts.iter().map(Part::distance).fold(0.0, f64::max);
        let mut others =
            nearby.within(handle, reach).map(|(_, other)| other.motion.velocity.linear);
        let is_harmless = nearby.mover(handle).is_some()
            && others.all(|it| governor.travels_with(&body.pose, &wanted, it));
        (!is_harmless).then_some(Steering::Shift(held))
    }

    /// Starts the host's teleport, if there is one. Returns where a local body must jump to.
    pub(super) fn take_placement(&mut self, now: WorldTime) -> Option<Motion> {
        let Placement { time, origin: mut motion, is_centre } = self.body.placement.take()?;
        if !is_centre {
            if let Some(visual) = &mut self.visual {
                visual.jump(motion.pose.rotation);
            }
            motion.pose = motion.pose.shifted(self.body.centre_of_mass);
        }
        let Some(replica) = self.mode.replica_mut() else { return Some(motion) };
        // However late it comes, it is the last word until the authority is heard from.
        let time = time.0.max(now.0 - self.config.profile.prediction_limit);
        replica.place_at(
            Snapshot { time, motion, impulses: self.blows.count(), ..Snapshot::default() },
            &Values::default(),
        );
        None
    }

    /// How long a sleeping body that has been steered so can go without a step.
    pub(super) fn doze_time(&self, steering: Steering, outlook: Outlook) -> Option<f64> {
        let may_change = self.config.has_listed_values || self.entry.has_driver;
        match (&self.mode, steering) {
            _ if self.function.is_some() => None,
            (Mode::Own(publisher), Steering::Leave) if publisher.is_standing() => {
                Some(if may_change {
                    DOZE_TIME.min(self.config.profile.send_rate.recip())
                } else {
                    DOZE_TIME
                })
            }
            (Mode::Replica(_), Steering::Sleep) if outlook.likelihood == 0.0 => Some(DOZE_TIME),
            _ => None,
        }
    }
}

/// As a passenger.
impl Vehicle {
    /// Notes where the engine has a passenger, after it has been moved along.
    pub fn note_put(&mut self, pose: Pose) {
        self.riding.note_put(pose);
    }

    /// The vehicle that it rides in on this peer.
    pub fn ridden(&self) -> Option<Handle> {
        self.riding.carrier()
    }

    /// Whether it rides in another vehicle, or is about to.
    pub fn rides(&self) -> bool {
        self.is_carried() || (self.is_local() && self.config.names_carrier)
    }

    pub(in crate::vehicle) fn is_carried(&self) -> bool {
        self.sent_carrier().is_some() || self.riding.frame().is_some()
    }

    /// Whether the host has teleported it, and its body has yet to jump.
    pub(crate) fn is_being_placed(&self) -> bool {
        self.body.placement.is_some()
    }

    /// The velocity that it will have after that jump.
    pub(crate) fn placed_velocity(&self) -> Option<Twist> {
        self.body.placement.map(|placement| placement.origin.velocity)
    }

    /// Makes a local vehicle's poses relative to a `carrier`, or to the world. They are not sent
    /// until the carrier has a ledger entry.
    pub(in crate::vehicle) fn set_carrier(&mut self, carrier: Option<Option<VehicleId>>) {
        self.entry.is_muted = carrier == Some(None);
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.set_carrier(carrier.flatten());
        }
    }

    /// Notes that this peer has no carrier for it. If its authority names one, it is out of sight, and
    /// has no place to go on from.
    pub(in crate::vehicle) fn miss_carrier(&mut self) {
        if let Some(replica) = self.mode.replica_mut().filter(|it| it.path().carrier.is_some()) {
            replica.lose_place();
        }
    }

    /// Has a body without physics that has just got out go on with this `motion` in the world.
    pub fn alight(&mut self, motion: Motion) {
        if let Some(it) = self.mode.publisher_mut() {
            it.set_first_velocity(motion.velocity);
        }
        if let Some(replica) = self.mode.replica_mut() {
            replica.go_on_from(motion);
            self.riding.glide_out();
        }
    }

    pub(in crate::vehicle) fn riding(&self) -> &Riding {
        &self.riding
    }

    pub(in crate::vehicle) fn riding_mut(&mut self) -> &mut Riding {
        &mut self.riding
    }
}
