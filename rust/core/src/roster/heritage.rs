//! What a new host takes over beside the seats: the last one's settings, and the vehicles that it has
//! not been allowed to see, or has not loaded yet.

use std::collections::BTreeMap;

use super::{Change, Host, Register, Roster, Seat};
use crate::model::{
    Event, Hooks, HostSettings, LocalTime, NOBODY, PeerId, Problem, VehicleId, Viewers,
};
use crate::wire::Message;

/// A new host waits this many seconds for news of a vehicle that it has not seen.
const SEARCH_TIME: f64 = 5.0;
/// Once news has come, its body is in its place within this many seconds.
const SETTLING_TIME: f64 = 0.25;

/// The host's settings, as one peer knows them.
#[derive(Debug, Default)]
pub(super) struct Heritage {
    /// The last that a host has told its heirs, be that this peer.
    pub settings: Option<HostSettings>,
    /// What the host before this peer had, and the game has not given this one.
    lacking: Hooks,
    has_reported_avatars: bool,
}

/// On a new host: the entries whose whereabouts it does not know.
pub(super) type Searches = BTreeMap<VehicleId, Search>;

#[derive(Debug)]
pub(super) struct Search {
    until: LocalTime,
    /// Whether another peer simulates the vehicle in the host's place meanwhile.
    is_lent: bool,
}

impl Roster {
    /// Takes this peer's own settings, which the host tells its heirs.
    pub fn bequeath(&mut self, mut settings: HostSettings) {
        let heritage = &mut self.register.heritage;
        settings.hooks.avatars = self.avatars.is_some();
        heritage.lacking = heritage.lacking.without(settings.hooks);
        settings.hooks = settings.hooks.with(heritage.lacking);
        if self.register.is_host()
            && self.register.has_heirs()
            && self.register.heritage.settings.replace(settings) != Some(settings)
        {
            self.register.push(Change::Broadcast(Message::Settings(settings), NOBODY));
        }
    }

    /// For a peer that is about to become the host: the settings of the last.
    pub fn inherit_settings(&mut self) -> Option<HostSettings> {
        let settings = self.register.heritage.settings?;
        self.register.heritage.lacking = settings.hooks;
        Some(settings)
    }
}

impl Register {
    /// What the host before this one has decided by, and this one lacks. Rather than let everything
    /// pass, it refuses what those would have judged.
    pub fn lacking_hooks(&self) -> Hooks {
        self.heritage.lacking
    }

    /// A seat has been refused for want of an avatar. If this host has none at all, that is said once.
    pub(super) fn miss_avatar(&mut self) {
        if self.heritage.lacking.avatars
            && !std::mem::replace(&mut self.heritage.has_reported_avatars, true)
        {
            self.announce(Event::Problem(None, Problem::NoAvatars));
        }
    }
}

impl Host<'_> {
    /// Gives an entry's vehicle the settings that the last host had for it.
    pub(super) fn inherit_terms(&mut self, id: VehicleId, viewers: Viewers) {
        let Some(entry) = self.register.ledger.get(id) else { return };
        let (Some(handle), Some(terms)) = (entry.handle, entry.terms) else { return };
        let member = self.register.member_mut(handle);
        member.viewers = viewers;
        member.terms.is_locked = terms.is_locked;
        member.terms.expected_top_speed = terms.expected_top_speed;
        member.terms.is_served = terms.is_served;
        self.register.announce(Event::Terms(handle, terms));
    }

    /// This peer has become the host without knowing where an entry's vehicle is.
    pub(super) fn search_for(&mut self, id: VehicleId) {
        let search = Search { until: self.now.local + SEARCH_TIME, is_lent: false };
        self.state.searches.insert(id, search);
    }

    /// Who simulates a vehicle that is the host's to simulate, and has had this `seat`. While the host
    /// does not know where it is, that is a peer who does.
    pub(super) fn keeper_of(&mut self, id: VehicleId, seat: &Seat) -> PeerId {
        let (own_id, register) = (self.register.own_id(), &*self.register);
        let (Some(search), Some(entry)) =
            (self.state.searches.get_mut(&id), register.ledger.get(id))
        else {
            return own_id;
        };
        let is_there = |peer: &PeerId| {
            *peer != own_id && register.players.get(peer).is_some_and(|it| it.can_inherit)
        };
        let viewers = register.players.keys().copied().filter(|it| entry.viewers().include(*it));
        let witness = [seat.driver, seat.authority].into_iter().chain(viewers).find(is_there);
        search.is_lent = witness.is_some();
        witness.unwrap_or(own_id)
    }

    /// Takes back the vehicles that it has found, or has waited for long enough.
    pub(super) fn advance_searches(&mut self) {
        let (now, ledger) = (self.now.local, &mut self.register.ledger);
        let is_over = |id: &VehicleId, search: &mut Search| {
            let Some(entry) = ledger.get_mut(*id) else { return true };
            if entry.handle.is_none() {
                (entry.is_heard, search.until) = (false, now + SEARCH_TIME);
            } else if entry.is_heard && search.until > now + SETTLING_TIME {
                search.until = now + SETTLING_TIME;
            }
            now >= search.until
        };
        for (id, search) in self.state.searches.extract_if(.., is_over).collect::<Vec<_>>() {
            self.change_seat(id, |seat| {
                if search.is_lent && seat.driver == NOBODY {
                    seat.authority = NOBODY;
                }
            });
        }
    }
}
