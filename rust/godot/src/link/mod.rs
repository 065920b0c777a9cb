//! `SimulatedLink`.

mod peer;
mod switchboard;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::MultiplayerPeer;
use godot::prelude::*;
use vehicle_replica_core::link::{Line, Trace, TraceFormat};

use peer::SimulatedPeer;
use switchboard::{Machine, Switchboard};

macro_rules! define_link {
    ($($(#[doc = $doc:tt])+ $name:ident, $get:ident, $set:ident: $field:ident * $scale:tt, $least:tt..=$most:tt;)*) => {
        /// A seeded network in simulated time, for tests and demos with several peers in one
        /// process.
        ///
        /// [method create_peer] gives real [MultiplayerPeer] objects, so all RPCs, spawners and
        /// synchronizers pass through it. Reliable packets may be late, but are never lost or out
        /// of order. Changes apply to packets sent from then on.
        #[derive(GodotClass)]
        #[class(init, base = RefCounted)]
        pub struct SimulatedLink {
            $($(#[doc = $doc])+ #[var(get = $get, set = $set)] $name: PhantomVar<f64>,)*
            /// The same seed and the same traffic give the same delays and losses.
            #[var(set)]
            seed: i64,
            /// Whether the link's time follows the engine's physics time. Switch it off to move it
            /// only with [method advance].
            #[var(get, set)]
            auto_advance: PhantomVar<bool>,
            /// Whether each peer connects to every other, and none relays. Such a game needs no
            /// peer 1, and outlasts its host. Set it before the first [method create_peer].
            #[var(get, set)]
            mesh: PhantomVar<bool>,
            board: Rc<RefCell<Switchboard>>,
        }

        #[godot_api]
        impl SimulatedLink {
            /// A cable, which adds nothing.
            #[constant]
            const LINE_WIRED: i32 = Line::Wired as i32;
            /// Wi-Fi that scans about every 4 s, and then holds all packets for 100 to 300 ms.
            #[constant]
            const LINE_WIFI: i32 = Line::Wifi as i32;
            /// A mobile line. It adds up to 60 ms each way, and about every 10 s holds all packets for
            /// about a second.
            #[constant]
            const LINE_MOBILE: i32 = Line::Mobile as i32;
            /// A line that is shared with downloads and uploads. They take turns, and each adds about
            /// 300 ms to its own direction for 5 to 8 s.
            #[constant]
            const LINE_CONGESTED: i32 = Line::Congested as i32;
            /// A satellite line. It adds 10 to 50 ms each way. Every 15 s that changes, and all packets
            /// are lost for about 100 ms.
            #[constant]
            const LINE_SATELLITE: i32 = Line::Satellite as i32;

            /// A new peer on this link. Unless that is a [member mesh], peer 1 is the host, and every
            /// other connects to it as soon as both are polled. An id can be used again once its peer is closed.
            #[func]
            fn create_peer(&mut self, id: i32) -> Option<Gd<MultiplayerPeer>> {
                if id < 1 || !self.board.borrow_mut().plug(id) {
                    godot_error!("SimulatedLink: cannot create peer {id}. Use an id from 1 up that no open peer has.");
                    return None;
                }
                Some(SimulatedPeer::create(id, self.board.clone()).upcast())
            }

            /// Sets the way to the internet of the peer with the id `peer`, to one of the `LINE_`
            /// constants. All that it sends and receives passes that line, on top of the link's own
            /// settings. The pattern begins now, follows from [member seed], and differs for each peer.
            /// The peer need not exist yet, and keeps its line if it joins again.
            #[func]
            fn set_line(&mut self, peer: i32, line: i64) {
                if peer < 1 {
                    godot_error!("SimulatedLink: set_line() did nothing, as no peer can be {peer}. Pass an id from 1 up.");
                } else if let Some(line) = Line::from_number(line) {
                    let mut board = self.board.borrow_mut();
                    let now = board.now();
                    board.link.set_line(peer, line, now);
                } else {
                    godot_error!("SimulatedLink: set_line() did nothing, as there is no line {line}. Pass LINE_WIRED, LINE_WIFI, LINE_MOBILE, LINE_CONGESTED or LINE_SATELLITE.");
                }
            }

            /// Loses everything that is sent in the next `seconds`. Reliable packets arrive
            /// afterwards.
            #[func]
            fn black_out(&mut self, seconds: f64) {
                if is_duration(seconds, "black_out") {
                    let mut board = self.board.borrow_mut();
                    let until = board.now() + seconds;
                    board.link.black_out(until);
                }
            }

            /// Moves the link's time on by `seconds`.
            #[func]
            fn advance(&mut self, seconds: f64) {
                if is_duration(seconds, "advance") {
                    self.board.borrow_mut().advance(seconds);
                }
            }

            /// All the bytes that peer `id` has handed to the link, counted once for each receiver.
            #[func]
            fn get_bytes_sent(&self, id: i32) -> i64 {
                self.board.borrow().bytes_sent(id) as i64
            }

            // For the test kit, whose peers tick in one engine as if each had a machine of its own.
            #[func]
            fn _set_machine(&mut self, id: i32, phase: f64, is_busy: bool) {
                if is_duration(phase.abs(), "_set_machine") {
                    self.board.borrow_mut().machines.insert(id, Machine { phase, is_busy });
                }
            }

            // For tests: one peer's outage.
            #[func]
            fn _black_out_peer(&mut self, peer: i32, seconds: f64) {
                if is_duration(seconds, "_black_out_peer") {
                    let mut board = self.board.borrow_mut();
                    let until = board.now() + seconds;
                    board.link.black_out_peer(peer, until);
                }
            }

            // For the benchmark: gives a peer the recorded line whose two files have these texts.
            #[func]
            fn _set_trace(&mut self, peer: i32, has_delays: bool, up: GString, down: GString) {
                let format = if has_delays { TraceFormat::Delay } else { TraceFormat::Capacity };
                match [up, down].map(|text| Trace::parse(format, &text.to_string())) {
                    [Ok(up), Ok(down)] => {
                        let mut board = self.board.borrow_mut();
                        let now = board.now();
                        board.link.set_trace(peer, up, down, now);
                    }
                    [Err(error), _] | [_, Err(error)] => {
                        godot_error!("SimulatedLink: cannot use the trace: {error}.");
                    }
                }
            }

            #[func]
            fn set_seed(&mut self, seed: i64) {
                self.seed = seed;
                self.board.borrow_mut().link.reseed(seed as u64);
            }

            #[func]
            fn get_mesh(&self) -> bool {
                self.board.borrow().is_mesh()
            }

            #[func]
            fn set_mesh(&mut self, enabled: bool) {
                if !self.board.borrow_mut().set_mesh(enabled) {
                    godot_error!("SimulatedLink: mesh cannot change while peers are open. Set it before the first create_peer().");
                }
            }

            #[func]
            fn get_auto_advance(&self) -> bool {
                self.board.borrow().follows_engine()
            }

            #[func]
            fn set_auto_advance(&mut self, enabled: bool) {
                self.board.borrow_mut().follow_engine(enabled);
            }

            $(
                #[func]
                fn $get(&self) -> f64 {
                    self.board.borrow().link.conditions.$field * $scale
                }

                #[func]
                fn $set(&mut self, value: f64) {
                    if ($least..=$most).contains(&value) {
                        self.board.borrow_mut().link.conditions.$field = value / $scale;
                    } else {
                        godot_error!("SimulatedLink: {} cannot be {value}. Set it between {} and {}.", stringify!($name), $least, $most);
                    }
                }
            )*
        }
    };
}

define_link! {
    /// Milliseconds from a client to the host and back.
    round_trip_ms, get_round_trip_ms, set_round_trip_ms: round_trip * 1000.0, 0.0..=60000.0;
    /// The share, from 0 to 1, by which each one-way delay varies up and down.
    jitter, get_jitter, set_jitter: jitter * 1.0, 0.0..=1.0;
    /// The share of packets that is lost, from 0 to 1.
    loss, get_loss, set_loss: loss * 1.0, 0.0..=1.0;
    /// The mean number of packets lost in a row. At 1 or less, losses are independent.
    loss_burst, get_loss_burst, set_loss_burst: loss_burst * 1.0, 0.0..=1000.0;
    /// The share of unreliable packets that arrives twice, from 0 to 1.
    duplication, get_duplication, set_duplication: duplication * 1.0, 0.0..=1.0;
    /// The share of unreliable packets, from 0 to 1, that is held back by a further 50 to 150 ms.
    reordering, get_reordering, set_reordering: reordering * 1.0, 0.0..=1.0;
}

fn is_duration(seconds: f64, call: &str) -> bool {
    let sound = seconds.is_finite() && seconds >= 0.0;
    if !sound {
        godot_error!(
            "SimulatedLink: {call}({seconds}) did nothing. Pass a finite time of 0 seconds or more."
        );
    }
    sound
}
