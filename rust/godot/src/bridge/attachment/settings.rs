//! Passing what the game has set on to the core.
//!
//! The owner's setters say when a setting has changed. What has no setter of ours is polled: the
//! multiplayer authority, the content of the lists and of the profile, and shapes.

use std::rc::Rc;

use godot::classes::RigidBody3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Config, PeerId, SeatTerms, Snapshot};

use super::{Attachment, Found, Whereabouts};
use crate::bridge::direct::{Live, NodeCalls};
use crate::bridge::values::{Listed, Reliable};
use crate::mistakes;
use crate::resources::{ProfileEdition, ReplicaProfile, Tuning};

/// Ticks between looks at the authority, the profile, the lengths of the lists and the centre of mass.
const POLL_TICKS: u64 = 4;
/// Ticks between a vehicle's chores.
const SLOW_TICKS: u64 = 16;
/// Ticks between looks at what rarely changes: shapes, listed properties and the `MultiplayerAPI`.
const SEARCH_TICKS: u64 = 256;

/// The settings of an attachment's owner. The lists are the owner's own, not copies.
#[derive(Clone, Default)]
pub struct Declaration {
    pub terms: SeatTerms,
    /// Whether the body's own script passes its force-integration step on.
    pub is_manual: bool,
    pub names_carrier: bool,
    pub collision_hint: f64,
    /// None unless the game has set one, which may be broken.
    pub step_function: Option<Callable>,
    pub profile: Option<Gd<ReplicaProfile>>,
    pub visual: Option<InstanceId>,
    pub controls: Listed,
    pub properties: Listed,
    pub attached_bodies: Array<Option<Gd<RigidBody3D>>>,
}

impl Declaration {
    pub(super) fn working_function(&self) -> Option<Callable> {
        self.step_function.clone().filter(Callable::is_valid)
    }

    fn edition(&self) -> Edition {
        Edition {
            profile: self.profile.as_ref().map(|profile| profile.bind().edition()),
            has_function: self.step_function.as_ref().is_some_and(Callable::is_valid),
        }
    }

    fn lengths(&self) -> [usize; 3] {
        [self.controls.len(), self.properties.len(), self.attached_bodies.len()]
    }
}

/// What of a declaration can change with no setter's call.
#[derive(Default, PartialEq)]
struct Edition {
    has_function: bool,
    profile: Option<ProfileEdition>,
}

/// The settings as the core was last told them.
#[derive(Default)]
pub(super) struct Settings {
    /// The lengths of the lists when they were last searched.
    lengths: Option<[usize; 3]>,
    search_due: u64,
    pub declaration: Declaration,
    edition: Edition,
}

impl Attachment {
    /// The owner has changed a setting.
    pub fn note_change(&self) {
        if !self.note(|progress| std::mem::replace(&mut progress.has_changed, true)) {
            self.hub.note_change(self.handle);
        }
    }

    /// At the start of the tick after such a change. A new vehicle does so in its first two ticks,
    /// since games set its authority after adding it.
    pub(in crate::bridge) fn catch_up(&self) {
        self.note(|progress| progress.has_changed = false);
        if self.progress.get().age == 0 {
            self.note_change();
        }
        self.pass_settings();
        self.search_if_needed();
    }

    /// Tells the core the owner's settings as they stand.
    pub fn pass_settings(&self) {
        if !self.is_in_world() {
            return self.withdraw();
        }
        self.come_back();
        let declaration = self.owner.declaration();
        let edition = declaration.edition();
        let has_step_function = edition.has_function && self.body.is_rigid();
        if edition.has_function && !has_step_function {
            self.owner.complain_once("step_function", mistakes::FUNCTION_NEEDS_RIGID_BODY);
        } else if declaration.step_function.is_some() && !edition.has_function {
            self.owner.complain_once("step_function", mistakes::NO_SUCH_FUNCTION);
        }
        let complain =
            |name, problem| self.owner.complain_once(name, &format!("its profile's {problem}"));
        let tuning = declaration
            .profile
            .as_ref()
            .map_or_else(Tuning::default, |it| it.bind().tuning(complain));
        self.take_visual(
            declaration.visual.and_then(|id| Gd::try_from_instance_id(id).ok()).as_ref(),
        );
        self.body.set_unforced(has_step_function);
        self.body.hook(!declaration.is_manual, || self.hook.callable());
        self.note(|progress| progress.has_step_function = has_step_function);
        self.configure(|config| {
            *config = Config {
                profile: tuning.profile,
                by_transform: tuning.by_transform,
                is_rigid: self.body.is_rigid(),
                has_step_function,
                has_visual: self.visual().is_some(),
                names_carrier: declaration.names_carrier,
                collision_hint: declaration.collision_hint,
                terms: declaration.terms,
                ..*config
            };
        });
        let mut settings = self.settings.borrow_mut();
        (settings.declaration, settings.edition) = (declaration, edition);
        drop(settings);
        self.claim();
        if self.progress.get().age == 0 {
            self.go_on_from_towing();
        }
    }

    /// A body that has been shown as another vehicle's part is in its place already.
    fn go_on_from_towing(&self) {
        if self.is_in_world() && self.hub.was_shown_part(self.body.id()) {
            let (motion, Some(mut session)) = (self.body.motion(), self.session()) else { return };
            let time = session.last_tick().world.0;
            let snapshot = Snapshot { time, motion, ..Snapshot::default() };
            session.vehicle_mut(self.handle).follow_stand_in(snapshot);
        }
    }

    /// Has it look for its nodes again at its next chance.
    pub(super) fn search_soon(&self) {
        self.settings.borrow_mut().search_due = 0;
        self.note_change();
    }

    /// Gives owner and bodies their multiplayer authority.
    pub fn set_authority(&self, peer: PeerId) {
        self.authority.set(peer);
        self.node.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
        for body in self.found().parts.dependents().chain([&self.body]) {
            body.set_authority(peer);
        }
    }

    /// Looks for what has changed with no setter's call, if that is due in `tick`. Returns whether
    /// it was.
    pub(super) fn poll_settings(&self, tick: u64) -> bool {
        let progress = self.progress.get();
        if tick < progress.poll_due {
            return false;
        }
        self.note(|progress| progress.poll_due = self.turn_after(tick, POLL_TICKS));
        let settings = self.settings.borrow();
        if self.given_authority().is_some()
            || settings.declaration.edition() != settings.edition
            || self.needs_search(&settings, tick)
        {
            self.note_change();
        }
        if tick >= progress.slow_due {
            self.note(|progress| progress.slow_due = self.turn_after(tick, SLOW_TICKS));
            self.hub.note_chores(self.handle);
        }
        true
    }

    /// The little of that which cannot wait for a dozing vehicle's next visit.
    pub(in crate::bridge) fn poll_asleep(&self) {
        if self.progress.get().is_asleep
            && self.is_in_world()
            && (self.given_authority().is_some() || self.body.is_disturbed())
        {
            self.note_change();
        }
    }

    /// Catches up at once, for a call or a value that needs the lists as they stand.
    pub(super) fn search_now(&self) {
        if self.progress.get().has_changed {
            self.pass_settings();
        }
        self.search_if_needed();
    }

    /// Tells the core that the body is out of the world, or leaves if that has been freed.
    pub(super) fn withdraw(&self) {
        if self.whereabouts.get() != Whereabouts::Released && !self.has_body() {
            self.owner.leave();
        }
        self.session().iter_mut().for_each(|session| session.withdraw(self.handle));
    }

    /// Has a vehicle start afresh that has been out of the world for a tick, as in a pool.
    pub(super) fn come_back(&self) {
        if self.is_in_world() && self.note(|it| std::mem::take(&mut it.has_been_away)) {
            self.hub.session.borrow_mut().come_back(self.handle);
            self.below.take();
            self.body.wake();
            self.begin_spawning();
        }
    }

    /// Tells the core the authority that the game has given the owner, or else its body.
    fn claim(&self) {
        if let Some(changed) = self.given_authority() {
            self.set_authority(changed);
            self.session().iter_mut().for_each(|session| session.claim(self.handle, changed));
        }
    }

    /// The authority of the owner, or else of its body, if that has changed.
    fn given_authority(&self) -> Option<PeerId> {
        self.is_in_world().then_some(())?;
        // SAFETY: both nodes are in the tree.
        let (owner, of_body) = unsafe { (Live::vouch(&self.node), self.body.authority()) };
        let given = [owner.get_multiplayer_authority() as PeerId, of_body];
        given.into_iter().find(|peer| *peer != self.authority.get())
    }

    fn needs_search(&self, settings: &Settings, tick: u64) -> bool {
        let lengths @ [.., parts] = settings.declaration.lengths();
        tick >= settings.search_due
            || settings.lengths != Some(lengths)
            || (parts > 0 && self.has_other_parts(&settings.declaration.attached_bodies))
    }

    fn search_if_needed(&self) {
        let (mut settings, tick) = (self.settings.borrow_mut(), self.hub.time().count);
        if self.is_in_world() && self.needs_search(&settings, tick) {
            settings.lengths = Some(settings.declaration.lengths());
            settings.search_due = self.turn_after(tick, SEARCH_TICKS);
            let declaration = settings.declaration.clone();
            drop(settings);
            self.search(&declaration);
        }
    }

    /// Checks that the owner still belongs to this network, and finds its shapes and properties.
    fn search(&self, declaration: &Declaration) {
        if self.node.get_multiplayer().map(|api| api.instance_id()) != self.hub.api.get() {
            return self.owner.leave();
        }
        let complain = |problem: String| self.owner.complain_once(&problem, &problem);
        let (bounds, parts) = (self.body.bounds(), self.find_parts(&declaration.attached_bodies));
        let Declaration { controls, properties, .. } = declaration;
        let old = self.found();
        let layout = old.layout.find_again(self.body.root(), (controls, properties), complain);
        if declaration.terms.is_served {
            layout.server_problem().map(complain);
        }
        if declaration.working_function().is_some() {
            layout.step_problem().map(complain);
        }
        self.configure(|config| {
            (config.bounds, config.control_count) = (bounds, layout.control_count());
            config.has_predicted_values = layout.has_predicted_values();
            config.has_listed_values =
                layout.has_listed_values() || !parts.is_empty() || config.has_visual;
        });
        self.note(|it| {
            (it.has_own_controls, it.has_listed_values) =
                (layout.has_own_controls(), layout.has_listed_values())
        });
        if let Some(mut session) = self.session() {
            session
                .list_values(self.handle, layout.reliable.iter().map(Reliable::listing).collect());
            session.set_legend(self.handle, layout.legend());
            if !layout.has_properties_of(&old.layout) {
                session.vehicle_mut(self.handle).renumber_properties();
            }
        }
        let has_new_parts = parts.dependents().any(|part| self.part_index(part.id()).is_none());
        self.found.replace(Some(Rc::new(Found { layout, parts })));
        if has_new_parts {
            self.set_authority(self.authority.get());
        }
        self.pass_values();
    }

    fn configure(&self, change: impl FnOnce(&mut Config)) {
        if let Some(mut session) = self.session() {
            session.configure(self.handle, change);
        }
    }
}
