//! Choosing the vehicles that each peer gets in a frame, and batching them into packets.

use std::ops::Range;

use glam::DVec3;

use super::connection::Connection;
use super::feed::{Feeds, Mark};
use super::outbox::Outbox;
use super::rationing::{self, Demand};
use super::routes::Route;
use super::uplink::FRAMING_BYTES;
use crate::model::{ControlRun, DriverReport, LocalTime, Moment, PeerId, Timing, VehicleId};
use crate::wire::{Driving, PacketWriter, Record};

/// The longest interval that distance alone causes, in seconds.
pub(super) const MAX_INTERVAL: f64 = 0.5;
/// Seconds until a stopped vehicle's last snapshot is sent again, if it is not acknowledged.
const RESEND_INTERVAL: f64 = 0.5;
/// A record may go when this share of its interval is up, since it can only go with a frame.
const NEARLY_DUE: f64 = 0.9;
/// When bytes are short, vehicles give way from this share of their full-rate distance on.
const NEAREST_SHARE: f64 = 0.2;
/// Then the furthest wait this many times as long as the nearest.
const MAX_STRETCH: f64 = 10.0;
/// What Godot adds to each RPC, in bytes.
const RPC_BYTES: usize = 4;
/// Waiting until this many bytes may be sent keeps a tight budget from going on headers.
const LEAST_BUDGET: f64 = 200.0;

/// What sending needs to know of a vehicle.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// The peer that simulates it.
    pub authority: PeerId,
    /// The peer in its driver's seat.
    pub driver: PeerId,
    /// Where it is in the world, if that is known.
    pub position: Option<DVec3>,
    /// Its snapshots a second, for a peer that is near.
    pub send_rate: f64,
    /// How near that is, in metres.
    pub full_rate_distance: f64,
}

/// The vehicles, as far as sending has to do with them.
pub trait Subjects {
    /// The vehicle of `record`, if this peer has it.
    fn describe(&self, record: &Record) -> Option<Subject>;
    /// Whether `peer` may know where a vehicle is.
    fn may_see(&self, id: VehicleId, peer: PeerId) -> bool;
    /// What goes to a vehicle's driver with each of its records, if anything.
    fn report(&self, id: VehicleId, timing: Option<Timing>) -> Option<DriverReport>;
    /// Notes that a record of a vehicle that this peer simulates has been sent.
    fn count_sent(&mut self, id: VehicleId, bytes: usize);
    /// Notes that a vehicle's record fits in no packet.
    fn refuse(&mut self, id: VehicleId);
}

/// A record that some peer may be waiting for. All peers' turns in a frame read these, so they hold
/// all that choosing needs.
#[derive(Debug)]
struct Offer {
    id: VehicleId,
    subject: Subject,
    mark: Mark,
    news: u32,
    has_stopped: bool,
    /// Whether a peer has yet to get it, or to acknowledge it.
    is_wanted: bool,
}

/// One peer's turn in a frame.
pub(super) struct Turn<'a> {
    /// How many peers were chosen for before it.
    pub index: usize,
    pub to: PeerId,
    pub own_id: PeerId,
    pub connection: &'a mut Connection,
    /// How long the clock that this connection feeds has been building up, in seconds.
    pub clock_age: f64,
    /// For its [`Echo`](crate::wire::Echo)es.
    pub breaks: u8,
    pub now: &'a Moment,
}

/// Its lists are of one frame, and are kept for their memory.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    offers: Vec<Offer>,
    /// Peer after peer: how urgent each chosen offer is, and its index.
    chosen: Vec<(f64, usize)>,
    shares: Vec<Share>,
    encoded: Vec<u8>,
    /// The most bytes a second for any one peer.
    cap: f64,
    /// What may still be sent to all peers together in this frame, in bytes.
    bytes_left: f64,
    /// The urgency that a record must have in this frame. It is 0 unless bytes are short.
    bar: f64,
}

/// One peer's part of a frame.
#[derive(Debug)]
struct Share {
    /// Its part of the chosen offers.
    chosen: Range<usize>,
    /// The bytes that it may be sent.
    budget: f64,
}

impl Schedule {
    pub fn set_cap(&mut self, bytes_per_second: f64) {
        self.cap = bytes_per_second;
    }

    /// Begins a frame.
    pub fn collect(&mut self, feeds: &mut Feeds, subjects: &impl Subjects) {
        self.offers.extend(feeds.take_unsent().filter_map(|(id, feed)| {
            let latest = feed.latest()?;
            Some(Offer {
                id,
                subject: subjects.describe(latest)?,
                mark: feed.mark(),
                news: feed.news(),
                has_stopped: !latest.quantised.activity.is_moving(),
                is_wanted: false,
            })
        }));
    }

    /// Lists what is due for a peer that looks from `eyes`, the most urgent first. One that has to
    /// wait grows more urgent, so a tight budget slows all and starves none. `is_carried` says
    /// whether it gets a vehicle, which has that authority, from this peer.
    pub fn choose(
        &mut self,
        connection: &mut Connection,
        eyes: impl Iterator<Item = DVec3> + Clone,
        is_carried: impl Fn(VehicleId, PeerId) -> bool,
        now: LocalTime,
    ) {
        let first = self.chosen.len();
        for (index, offer) in self.offers.iter_mut().enumerate() {
            let route = connection.routes().get(offer.id);
            let is_new = route.sent != offer.mark.serial;
            // The last word on a vehicle that has stopped must arrive.
            let is_owed = offer.has_stopped && route.acked.serial < offer.mark.serial;
            if !(is_new || is_owed) {
                continue;
            }
            if !is_carried(offer.id, offer.subject.authority) {
                if connection.is_heard(now) {
                    connection.routes_mut().note_known(offer.id, offer.mark);
                }
                continue;
            }
            offer.is_wanted = true;
            if is_new || now - route.last_sent >= RESEND_INTERVAL {
                let urgency = urgency(offer, &route, eyes.clone(), now);
                self.chosen.extend(urgency.map(|urgency| (urgency, index)));
            }
        }
        self.chosen[first..].sort_unstable_by(|one, two| two.0.total_cmp(&one.0));
        let budget = connection.budget(self.cap, now);
        let budget = if budget > LEAST_BUDGET { budget } else { 0.0 };
        self.shares.push(Share { chosen: first..self.chosen.len(), budget });
    }

    /// Once all peers are chosen for: shares out the `bytes` that may go to them together.
    pub fn ration(&mut self, bytes: f64) {
        self.bar = rationing::bar(self.shares.iter().map(|share| self.demand(share)), bytes);
        self.bytes_left = bytes;
    }

    fn demand(&self, share: &Share) -> Demand<impl Iterator<Item = f64>> {
        let urgencies = self.chosen[share.chosen.clone()].iter().map(|(urgency, _)| *urgency);
        Demand { urgencies, budget: share.budget }
    }

    /// Sends as much of what was chosen as the budget allows, or else a bare header if one is due.
    pub fn pack(
        &mut self,
        turn: Turn,
        feeds: &Feeds,
        subjects: &mut impl Subjects,
        outbox: &mut Outbox,
    ) {
        let Turn { to, connection, now, .. } = turn;
        let share = &self.shares[turn.index];
        let chosen = &self.chosen[share.chosen.clone()];
        // A new clock's extra packets must not crowd out snapshots.
        let clock_age = if self.bar > 0.0 { f64::INFINITY } else { turn.clock_age };
        let count = match connection.is_due(now.local, clock_age) {
            true => chosen.partition_point(|(urgency, _)| *urgency >= self.bar),
            false => self.demand(share).count_above(self.bar),
        };
        let mut chosen = chosen[..count].iter().map(|(_, index)| &self.offers[*index]).peekable();
        let mut budget = connection.budget(self.cap, now.local);
        while (budget > LEAST_BUDGET && self.bytes_left > 0.0 && chosen.peek().is_some())
            || connection.is_due(now.local, clock_age)
        {
            let header = connection.next_header(now, turn.breaks);
            let mut packet = outbox.start_packet(&header);
            let empty_size = packet.size();
            while (packet.size() as f64) < budget
                && self.bytes_left > 0.0
                && let Some(&&Offer { id, subject, .. }) = chosen.peek()
                && let Some(feed) = feeds.get(id)
                && let Some(record) = feed.latest()
            {
                self.encoded.clear();
                let baseline = feed.baseline_for(&connection.routes().get(id));
                record.encode(baseline, now.shared, &mut self.encoded);
                if subject.driver == to
                    && let Some(report) = subjects.report(id, connection.timing())
                {
                    Driving::Report(report).encode(id, now.shared, &mut self.encoded);
                }
                if !packet.push(&self.encoded) {
                    if packet.size() > empty_size {
                        break;
                    }
                    subjects.refuse(id);
                    chosen.next();
                    continue;
                }
                connection.routes_mut().note_sent(header.sequence, id, feed.mark(), now.local);
                if subject.authority == turn.own_id {
                    subjects.count_sent(id, self.encoded.len());
                }
                chosen.next();
            }
            let size = (packet.size() + RPC_BYTES) as f64;
            connection.spend(size);
            budget -= size;
            self.bytes_left -= packet.size() as f64 + FRAMING_BYTES;
            outbox.send_packet(to, packet);
        }
    }

    /// Ends a frame. What a peer has wanted in it is looked at again in the next.
    pub fn finish(&mut self, feeds: &mut Feeds) {
        self.chosen.clear();
        self.shares.clear();
        self.offers.drain(..).filter(|offer| offer.is_wanted).for_each(|it| feeds.offer(it.id));
    }

    /// Sends a driver's controls to the host. They do not wait for the byte budget.
    pub fn pack_controls(
        &mut self,
        runs: impl Iterator<Item = (VehicleId, ControlRun)>,
        (to, host): (PeerId, &mut Connection),
        now: &Moment,
        outbox: &mut Outbox,
    ) {
        let mut open = None::<PacketWriter>;
        for (id, run) in runs {
            self.encoded.clear();
            Driving::Controls(run).encode(id, now.shared, &mut self.encoded);
            if !open.as_mut().is_some_and(|packet| packet.push(&self.encoded)) {
                let header = host.next_header(now, 0);
                let mut packet = outbox.start_packet(&header);
                packet.push(&self.encoded);
                open.replace(packet).into_iter().for_each(|full| outbox.send_packet(to, full));
            }
        }
        open.into_iter().for_each(|packet| outbox.send_packet(to, packet));
    }
}

/// If a record is due: how many of its intervals it has waited, which are longer the further away it
/// is. News counts one more.
fn urgency(
    offer: &Offer,
    route: &Route,
    eyes: impl Iterator<Item = DVec3>,
    now: LocalTime,
) -> Option<f64> {
    let Subject { position, send_rate, full_rate_distance, .. } = offer.subject;
    let nearest = position.and_then(|it| eyes.map(|eye| eye.distance_squared(it)).reduce(f64::min));
    let farness = nearest.unwrap_or(0.0) / full_rate_distance.powi(2);
    let shortest = send_rate.recip();
    let interval = (shortest * farness.max(1.0)).min(MAX_INTERVAL.max(shortest));
    let (waited, is_news) = (now - route.last_sent, offer.news > route.sent);
    if farness > 1.0 && !is_news && waited / interval <= NEARLY_DUE {
        return None;
    }
    let stretch = (farness.sqrt() / NEAREST_SHARE).clamp(1.0, MAX_STRETCH);
    Some(waited / (shortest * stretch) + f64::from(is_news))
}
