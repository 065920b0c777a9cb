//! Where all bodies are, and what they may soon do to each other.

use arrayvec::ArrayVec;

use super::outlook::{CollisionPredictor, PREDICTION_INTERVAL};
use super::passing::Passing;
use crate::model::{Handle, Hull, LocalTime, Moment, Mover, Outlook, Pose};

/// The most bodies that one replica keeps clear of.
const MAX_NEIGHBOURS: usize = 12;

pub type Neighbours = ArrayVec<Mover, MAX_NEIGHBOURS>;

/// What the predictor's last run has found for one body.
#[derive(Clone, Debug, Default)]
struct Finding {
    outlook: Outlook,
    /// The bodies that it could touch before the next run.
    neighbours: ArrayVec<u16, MAX_NEIGHBOURS>,
}

/// Its lists are by the indices of the handles.
#[derive(Debug, Default)]
pub struct Nearby {
    /// Each body as last seen; none while it is hidden, carried or out of the world.
    movers: Vec<Option<Mover>>,
    findings: Vec<Finding>,
    predictor: CollisionPredictor,
    passing: Passing,
    next_run: LocalTime,
    /// Whether the neighbours have been found anew since they were last sifted.
    is_unsifted: bool,
}

impl Nearby {
    /// Every body that is in the world.
    pub fn movers(&self) -> impl Iterator<Item = (Handle, &Mover)> {
        let movers = self.movers.iter().enumerate();
        movers.filter_map(|(index, mover)| Some((Handle(index), mover.as_ref()?)))
    }

    /// One of them.
    pub fn mover(&self, handle: Handle) -> Option<&Mover> {
        self.movers.get(handle.0)?.as_ref()
    }

    /// What other bodies may soon do to one.
    pub fn outlook(&self, handle: Handle) -> Outlook {
        self.findings[handle.0].outlook
    }

    /// The vehicles that one could touch, carried on to `now`, but for those lighter than `least_mass`.
    pub(crate) fn neighbours(&self, handle: Handle, least_mass: f64, now: LocalTime) -> Neighbours {
        let indices = self.findings[handle.0].neighbours.iter();
        let movers = indices.filter_map(|index| self.movers[usize::from(*index)].as_ref());
        movers
            .filter(|it| it.mass.is_none_or(|mass| mass >= least_mass))
            .map(|it| it.at(now))
            .collect()
    }

    /// Whether a body with `hull` could stand at `pose` without overlapping another.
    pub(crate) fn is_free(&self, handle: Handle, hull: &Hull, pose: &Pose) -> bool {
        let mut others = self.movers().filter(|(other, _)| *other != handle);
        !others.any(|(_, other)| hull.overlaps(pose, &other.hull, &other.motion.pose))
    }

    /// The other bodies that come within `distance` of the sphere around one.
    pub(crate) fn within(
        &self,
        handle: Handle,
        distance: f64,
    ) -> impl Iterator<Item = (Handle, &Mover)> {
        let own = self.mover(handle);
        self.movers().filter(move |(other, it)| {
            *other != handle
                && own.is_some_and(|own| {
                    let apart = it.motion.pose.position.distance(own.motion.pose.position);
                    apart < own.hull.radius() + it.hull.radius() + distance
                })
        })
    }

    /// The bodies that pass through another because they lag, each with that one.
    pub(crate) fn passing_pairs(&self) -> impl Iterator<Item = (Handle, Handle)> {
        self.passing.pairs().iter().map(|(one, two)| (Handle(*one), Handle(*two)))
    }

    pub(crate) fn add(&mut self, handle: Handle) {
        let length = self.movers.len().max(handle.0 + 1);
        self.movers.resize(length, None);
        self.findings.resize_with(length, Finding::default);
    }

    pub(crate) fn remove(&mut self, handle: Handle) {
        (self.movers[handle.0], self.findings[handle.0]) = Default::default();
        self.passing.remove(handle.0);
    }

    pub(crate) fn set(&mut self, handle: Handle, mover: Option<Mover>) {
        self.movers[handle.0] = mover;
    }

    /// Drops the neighbours, among any that are new, that the game has a body pass through.
    pub(crate) fn sift(&mut self, mut can_collide: impl FnMut(Handle, Handle) -> bool) {
        if std::mem::take(&mut self.is_unsifted) {
            for (index, finding) in self.findings.iter_mut().enumerate() {
                finding
                    .neighbours
                    .retain(|other| can_collide(Handle(index), Handle((*other).into())));
            }
        }
    }

    /// Runs the predictor if that is due and `is_needed`, and calls `warn` for each body that may soon collide.
    pub(crate) fn look_ahead(
        &mut self,
        now: &Moment,
        is_needed: bool,
        mut warn: impl FnMut(Handle),
    ) {
        if now.local < self.next_run {
            return;
        }
        self.next_run = now.local + PREDICTION_INTERVAL - now.step / 2.0;
        self.findings.fill_with(Finding::default);
        self.passing.release(&self.movers);
        if !is_needed {
            return;
        }
        self.is_unsifted = true;
        self.predictor.predict(&self.movers, |index, other, outlook| {
            let (Some(own), Some(its)) = (&self.movers[index], &self.movers[other]) else { return };
            if own.is_lagging && outlook.is_close {
                self.passing.add(index, other);
            }
            if own.is_lagging || its.is_lagging {
                return;
            }
            let finding = &mut self.findings[index];
            finding.outlook = finding.outlook.with(outlook);
            if outlook.likelihood > 0.0 {
                warn(Handle(index));
            }
            let is_left_to_engine = own.is_prop || its.is_prop || (own.is_real && its.is_real);
            if outlook.is_close
                && !is_left_to_engine
                && !finding.neighbours.contains(&(other as u16))
            {
                let _ = finding.neighbours.try_push(other as u16);
            }
        });
    }
}
