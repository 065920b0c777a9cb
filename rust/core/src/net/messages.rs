//! Reliable messages: reading those that arrive, and the streams between the host and its clients.

use super::stream::Stream;
use super::{Heard, Net};
use crate::model::{DropReason, LocalTime, NOBODY, PeerId, VehicleId};
use crate::wire::Message;

/// Receiving.
impl Net {
    /// Reads a message, and deals with it if it is about the connection. It may complete others,
    /// which [`Net::next_message`] then gives.
    pub fn open_message(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        match Message::decode(bytes) {
            Err(DropReason::WrongVersion) => self.hear_stranger(from, bytes[0]),
            Err(reason) => Err(reason),
            Ok(Message::Hello { sent, allegiance }) => self.hear_hello(from, allegiance, sent, now),
            Ok(Message::Welcome { greeting, allegiance }) => {
                self.hear_welcome(from, allegiance, greeting, now)
            }
            Ok(_) if !self.is_greeted(from) => Err(DropReason::UnknownPeer),
            Ok(Message::Goodbye) => Ok(self.hear_goodbye(from, now)),
            Ok(Message::Segment { number, bytes }) => {
                self.stream(from)?.receiver.hear_segment(number, bytes).map(|()| Heard::Nothing)
            }
            Ok(Message::Receipt { next, held }) => {
                self.stream(from)?.sender.hear_receipt(next, held).map(|()| Heard::Nothing)
            }
            Ok(message) => self.hear(from, message),
        }
    }

    /// The next whole message in the stream from `from`.
    pub fn next_message(&mut self, from: PeerId) -> Option<Result<Heard, DropReason>> {
        let message = self.stream(from).ok()?.receiver.pop()?;
        self.peers.neighbour(from).into_iter().for_each(|it| it.limits.count_message());
        Some(message.and_then(|message| self.hear(from, message)))
    }

    fn hear(&mut self, from: PeerId, message: Message) -> Result<Heard, DropReason> {
        self.stream(from)?;
        match (message, self.is_host()) {
            (Message::Ticks { origin, step, time_scale }, false) => {
                self.clock.hear_ticks(origin, step, time_scale);
            }
            (Message::Line { peer, line }, _) => self.hear_line(from, peer, line),
            (Message::Routing { is_relayed }, false) => self.hear_routing(is_relayed),
            (Message::Complete, false) => {
                self.succession.set_shares_game(true);
                return Ok(Heard::Message(Message::Complete));
            }
            (Message::Direct { peer, linked }, true) => {
                self.peers.set_direct(from, peer, linked && !self.is_relayed);
                self.feeds.offer_all();
            }
            (Message::Viewpoint { position, .. }, true) => {
                let now = self.clock.last_tick().local;
                // In a mesh the clients send to each other.
                if self.viewpoints.hear(from, position, now) && self.is_mesh() && !self.is_relayed {
                    self.broadcast(&Message::Viewpoint { peer: from, position }, from);
                }
            }
            (Message::Viewpoint { peer, position }, false) => {
                if self.is_greeted(peer) {
                    self.viewpoints.hear(peer, position, self.clock.last_tick().local);
                }
            }
            (message, _) => return Ok(Heard::Message(message)),
        }
        Ok(Heard::Nothing)
    }

    fn stream(&mut self, peer: PeerId) -> Result<&mut Stream, DropReason> {
        self.peers.get_mut(peer).and_then(|it| it.stream_mut()).ok_or(DropReason::NotAuthority)
    }
}

/// Sending.
impl Net {
    /// Sends a message to this peer's host, or to one of its clients.
    pub fn send(&mut self, to: PeerId, message: &Message) {
        self.stream(to).into_iter().for_each(|stream| stream.sender.push(message));
    }

    /// On the host: sends a message to all clients but one.
    pub fn broadcast(&mut self, message: &Message, except: PeerId) {
        let others = self.peers.all_mut().filter(|(peer, _)| *peer != except);
        others.filter_map(|(_, it)| it.stream_mut()).for_each(|it| it.sender.push(message));
    }

    /// On the host: the clients that have joined.
    pub fn clients(&self) -> impl Iterator<Item = PeerId> {
        self.peers.all().iter().filter(|(_, it)| it.is_joined()).map(|(peer, _)| *peer)
    }

    /// On the host: tells each client whether it `may_see` a vehicle, if that is new.
    pub fn set_sight(&mut self, id: VehicleId, may_see: impl Fn(PeerId) -> bool) {
        for (peer, connection) in self.peers.all_mut() {
            let is_concealed = !may_see(peer);
            if connection.routes_mut().set_concealed(id, is_concealed)
                && let Some(stream) = connection.stream_mut()
            {
                stream.sender.push(&Message::Sight { id, is_concealed });
                self.feeds.offer(id);
            }
        }
    }

    /// On the host: tells the clients when its ticks are, if their length has changed.
    pub fn announce_ticks(&mut self) {
        if self.is_host() && self.clock.note_own_ticks() {
            self.clock.ticks_message().inspect(|ticks| self.broadcast(ticks, NOBODY));
        }
    }

    /// All packets that now come from `peer` were sent in the knowledge of every message to it from
    /// before this time.
    pub fn informed_until(&self, peer: PeerId) -> LocalTime {
        let stream = self.peers.all().get(&peer).and_then(|it| it.stream());
        stream.map_or(LocalTime::LONG_AGO, |stream| stream.sender.informed_until())
    }

    /// Sends the segments and the receipts that are due. A peer for which too much has piled up is
    /// told to join anew.
    pub fn send_messages(&mut self, now: LocalTime) {
        if let (Some(position), Some(peer)) = (self.viewpoints.poll(now), self.own_id()) {
            self.send(self.host(), &Message::Viewpoint { peer, position });
        }
        self.keep_scoreboard(now);
        let (size, mut overflowed) = (self.outbox.max_bytes(), None);
        for (to, connection) in self.peers.all_mut() {
            let heard = connection.last_heard();
            let Some(Stream { sender, receiver }) = connection.stream_mut() else { continue };
            receiver.poll_receipt(now).inspect(|it| self.outbox.send_message(to, it));
            let has_room = |bytes| self.uplink.admit_segment(bytes, now);
            sender
                .poll(size, heard, now, has_room, |segment| self.outbox.send_message(to, segment));
            overflowed = overflowed.or(sender.has_overflowed().then_some(to));
        }
        if let Some(peer) = overflowed {
            self.part_from(peer);
            self.outbox.send_message(peer, &Message::Goodbye);
        }
    }
}
