//! The last seconds of a peer and the last minutes of its player, in bounded memory and already in
//! the form of the file.

use std::collections::VecDeque;

use super::entry::{
    Entry, MAX_ENTRY_BYTES, StoredFollowing, StoredIncident, StoredMotion, StoredSnapshot, Tick,
    later,
};
use super::file::{MAX_STINTS, Stint};
use super::legend::Reliables;
use super::tape::{BLOCK_TIME, PAGE_BYTES, Page, Tape};
use super::writing::{Name, Writer};
use super::{Build, Frame, Incident};
use crate::model::{Legend, PeerId, Snapshot, Values, nearest};

/// The most vehicles of one role that are remembered after they are gone.
const MAX_DEPARTED: usize = 4096;
/// The clock has jumped if its offset changes by more than this at once, in seconds.
const CLOCK_JUMP: f64 = 0.05;

/// How much is kept, and when it is worth saving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordingRules {
    /// How far back it reaches for all vehicles. 0 records nothing.
    pub seconds: f64,
    /// When this is full, the oldest goes sooner.
    pub max_bytes: usize,
    /// A replica that is further than this from its place, in metres, raises the alarm.
    pub alarm_error: f64,
}

impl RecordingRules {
    /// The most that `max_bytes` may be.
    pub const MAX_BYTES: usize = 64_000_000;
    /// How long a vehicle that this peer drives is kept at least, in seconds: a lap of 10 minutes,
    /// and time for the news of its end.
    pub const DRIVEN_SECONDS: f64 = 660.0;

    /// How far back it reaches for a vehicle in `role`.
    fn reach(&self, role: Role) -> f64 {
        if role == Role::Other { self.seconds } else { self.seconds.max(Self::DRIVEN_SECONDS) }
    }
}

impl Default for RecordingRules {
    fn default() -> Self {
        Self { seconds: 30.0, max_bytes: 12_000_000, alarm_error: 2.0 }
    }
}

/// How much of what the recorder holds goes into a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The last [`RecordingRules::seconds`], which is enough to show a bug.
    Recent,
    /// The minutes before that too, of the vehicles that this peer has driven.
    All,
}

/// What a vehicle is to this peer. The later ones are more worth keeping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    #[default]
    Other,
    /// This peer is its driver, as of a second player's car on a split screen.
    Driven,
    /// The player's own car.
    Player,
}

const ROLES: [Role; 3] = [Role::Other, Role::Driven, Role::Player];

/// The vehicle that an entry is of.
#[derive(Debug, Default)]
pub(super) struct Subject {
    /// Unique in the session's whole life.
    pub number: u32,
    role: Role,
    highest_role: Role,
    /// The serial of the block with its last entry. No earlier block may take its next.
    last_block: u64,
}

impl Subject {
    pub fn new(number: u32) -> Self {
        Self { number, ..Self::default() }
    }
}

/// What a file says of a vehicle, apart from its entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    pub key: String,
    pub legend: Legend,
    pub reliable: Reliables,
}

#[derive(Debug)]
struct Departed {
    time: f64,
    number: u32,
    description: Description,
    build: Build,
}

/// All times that it keeps are those of a file less `shift`.
#[derive(Debug, Default)]
pub(super) struct Recorder {
    rules: RecordingRules,
    /// One for each role.
    tapes: [Tape; 3],
    /// By the highest role that each has had.
    departed: [VecDeque<Departed>; 3],
    spare_pages: Vec<Page>,
    last_block: u64,
    stints: VecDeque<Stint>,
    /// A file's time minus local time.
    offset: f64,
    has_shared_clock: bool,
    /// The sum of the clock's jumps that the past has moved along with.
    shift: f64,
    /// The local time of the last entry.
    now: f64,
    step: f64,
    /// Room for one entry.
    scratch: Vec<u8>,
}

impl Recorder {
    pub fn is_on(&self) -> bool {
        self.rules.seconds > 0.0
    }

    /// The local time of the last entry.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// Takes the settings and the length of a tick.
    pub fn tick(&mut self, rules: RecordingRules, step: f64) {
        self.step = step;
        if std::mem::replace(&mut self.rules, rules) != rules {
            self.make_room(0);
            self.spare_pages.clear();
        }
    }

    /// Takes shared time minus local time, or None while there is no shared clock.
    ///
    /// Time runs on through a disconnect, so that the recording still lines up with other peers'.
    /// What came before joining, or before a jump back, moves with the clock to stay in order.
    pub fn set_clock(&mut self, offset: Option<f64>) {
        let jump = offset.map_or(0.0, |offset| offset - self.offset);
        if jump < -CLOCK_JUMP || !self.has_shared_clock {
            self.shift += jump;
        }
        (self.offset, self.has_shared_clock) = (offset.unwrap_or(self.offset), offset.is_some());
    }

    /// Says what a vehicle is to this peer from the time `local` on.
    pub fn set_role(&mut self, subject: &mut Subject, role: Role, local: f64) {
        (subject.role, subject.highest_role) = (role, role.max(subject.highest_role));
        let vehicle = subject.number;
        if role != Role::Player || self.stints.back().is_some_and(|it| it.vehicle == vehicle) {
            return;
        }
        let from = self.time(local);
        self.stints.pop_back_if(|last| last.from >= from);
        if self.stints.len() >= MAX_STINTS {
            self.stints.pop_front();
        }
        self.stints.push_back(Stint { from, vehicle });
    }

    /// The frame's own time and step are not used.
    pub fn frame(&mut self, subject: &mut Subject, frame: &Frame, local: f64) {
        let following = frame.following.as_ref().map(StoredFollowing::new);
        let (vehicle, motion) = (subject.number, StoredMotion::new(&frame.motion));
        self.add(subject, &Entry::Frame { vehicle, motion, following }, local);
    }

    pub fn snapshot(&mut self, subject: &mut Subject, snapshot: &Snapshot, local: f64) {
        let snapshot = StoredSnapshot::new(snapshot, local + self.offset);
        self.add(subject, &Entry::Snapshot { vehicle: subject.number, snapshot }, local);
    }

    pub fn incident(&mut self, subject: &mut Subject, incident: &Incident, local: f64) {
        let incident = StoredIncident::new(incident);
        self.add(subject, &Entry::Incident { vehicle: subject.number, incident }, local);
    }

    /// Adds an incident that is `age` seconds old.
    pub fn earlier_incident(
        &mut self,
        subject: &mut Subject,
        incident: &Incident,
        age: f64,
        local: f64,
    ) {
        let (age, incident) = (nearest(age * 1e6), StoredIncident::new(incident));
        self.add(
            subject,
            &Entry::EarlierIncident { vehicle: subject.number, age, incident },
            local,
        );
    }

    /// Adds the values of a snapshot that is `age` seconds old.
    pub fn values(&mut self, subject: &mut Subject, values: &Values, age: f64, local: f64) {
        let (age, steps) = (nearest(age * 1e6), values.steps().into());
        self.add(subject, &Entry::Values { vehicle: subject.number, age, steps }, local);
    }

    /// The times between which a vehicle is kept, when it is `local`.
    pub fn kept_times(&self, subject: &Subject, local: f64) -> std::ops::Range<f64> {
        let now = self.time(local);
        now - self.rules.reach(subject.highest_role) - BLOCK_TIME..now
    }

    /// Remembers a vehicle that is gone, for as long as its entries may last.
    pub fn depart(&mut self, subject: &Subject, description: Description, build: Build) {
        let (kept, is_on) = (self.kept_times(subject, self.now), self.is_on());
        let departed = &mut self.departed[subject.highest_role as usize];
        while departed.front().is_some_and(|it| it.time < kept.start)
            || departed.len() >= MAX_DEPARTED
        {
            departed.pop_front();
        }
        if is_on {
            let number = subject.number;
            departed.push_back(Departed { time: kept.end, number, description, build });
        }
    }

    /// A whole file. `present` has the number and the rest of each vehicle that is not gone.
    pub fn file<'a>(
        &'a self,
        peer: PeerId,
        reason: &str,
        extent: Extent,
        present: impl Iterator<Item = (u32, &'a Description, Build)>,
    ) -> Vec<u8> {
        let since = |role| {
            let reach = self.rules.reach(if extent == Extent::All { role } else { Role::Other });
            self.time(self.now) - reach
        };
        let departed = ROLES.into_iter().flat_map(|role| {
            let all = self.departed[role as usize].iter();
            all.filter(move |it| it.time >= since(role) - BLOCK_TIME)
        });
        let mut all: Vec<_> =
            departed.map(|it| (it.number, &it.description, it.build)).chain(present).collect();
        // Of vehicles with one key, a reader takes the last one's size and legend.
        all.sort_by_key(|(number, ..)| *number);

        let names = all.iter().map(|(number, it, build)| Name {
            number: *number,
            key: &it.key,
            hull: build.hull,
        });
        let stints =
            self.stints.iter().map(|it| Stint { from: later(it.from + self.shift, 0.0), ..*it });
        let mut file = Writer::new(peer, reason, names, &stints.collect::<Vec<_>>());
        for (number, Description { legend, reliable, .. }, build) in &all {
            file.legend(*number, build.centre_of_mass, legend);
            for (time, name, bytes) in reliable.all() {
                file.reliable(*number, time + self.shift, *name, bytes);
            }
        }
        let blocks = |role| self.tapes[role as usize].blocks_since(since(role));
        let mut blocks: Vec<_> = ROLES.into_iter().flat_map(blocks).collect();
        blocks.sort_by_key(|(block, _)| block.serial);
        for (block, entries) in blocks {
            file.entries(block.start + self.shift, entries);
        }
        file.finish()
    }

    fn time(&self, local: f64) -> f64 {
        local + self.offset - self.shift
    }

    fn add(&mut self, subject: &mut Subject, entry: &Entry, local: f64) {
        if !self.is_on() {
            return;
        }
        self.now = local;
        self.scratch.resize(MAX_ENTRY_BYTES, 0);
        let Some(length) = entry.write(&mut self.scratch) else { return };
        let (role, time) = (subject.role as usize, self.time(local));
        if !self.tapes[role].has_room_for(&self.scratch[..length]) {
            self.make_room(PAGE_BYTES);
            self.tapes[role].add_page(self.spare_pages.pop().unwrap_or_default());
        }
        let tape = &mut self.tapes[role];
        let open = tape.open_block(time).filter(|serial| *serial >= subject.last_block);
        subject.last_block = open.unwrap_or_else(|| {
            self.last_block += 1;
            tape.begin_block(self.last_block, time);
            self.last_block
        });
        tape.add(&self.scratch[..length], Tick { time, step: self.step });
    }

    fn make_room(&mut self, needed: usize) {
        while let Some(role) = self.next_to_go(needed) {
            self.spare_pages.extend(self.tapes[role as usize].take_oldest_page());
        }
    }

    /// The role whose oldest page must go, if one must for `needed` more bytes to fit.
    ///
    /// The player's car is sure of half the memory, and other driven vehicles keep their minutes in
    /// what it leaves of that half. Beyond that, the oldest goes first.
    fn next_to_go(&self, needed: usize) -> Option<Role> {
        let (rules, now) = (self.rules, self.time(self.now));
        let age = |role| self.tapes[role as usize].end_of_oldest_page().map(|end| now - end);
        let is_older = |role, seconds| age(role).is_some_and(|age| age > seconds);
        let has_expired = |role| {
            if self.is_on() { is_older(role, rules.reach(role)) } else { age(role).is_some() }
        };
        let [others, driven, player] = self.tapes.each_ref().map(Tape::bytes);
        let half = rules.max_bytes / 2;
        if let Some(expired) = ROLES.into_iter().find(|role| has_expired(*role)) {
            Some(expired)
        } else if driven + player > half && is_older(Role::Driven, rules.seconds) {
            Some(Role::Driven)
        } else if others + driven + player + needed > rules.max_bytes {
            let roles = ROLES.into_iter().filter(|role| *role != Role::Player || player > half);
            let ages = roles.filter_map(|role| Some((role, age(role)?)));
            ages.max_by(|one, two| one.1.total_cmp(&two.1)).map(|(role, _)| role)
        } else {
            None
        }
    }
}
