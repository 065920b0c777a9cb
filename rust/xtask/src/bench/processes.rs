//! Games between separate Godot processes on loopback, in real time.
//!
//! The benchmark measures them against the machine's wall clock, and the tests play them too.

mod game;
mod lab;
mod proxy;
mod recording;
mod sight;
mod wiring;

use std::time::Duration;

use anyhow::Result;

use super::tables::table;
use crate::Addon;
use crate::godot::Godot;
pub use game::Game;
pub use lab::{Lab, Process, free_port};
pub use proxy::Proxy;
pub use recording::{Recording, Spread};
pub use sight::{Car, Sight};
pub use wiring::{Transport, Wiring};

/// The clock's target holds from this many seconds after joining.
pub const SETTLING_TIME: f64 = 2.0;
/// For the mean error, in seconds.
const CLOCK_TARGET: f64 = 0.003;
/// How long each game lasts once everyone has joined.
const SECONDS: f64 = 17.0;

/// Plays a host and a client over ENet, directly and through a proxy, and returns a table of the
/// clock's error and the gap. It takes about 45 s, and wants an otherwise idle machine.
pub fn measure(godot: &Godot, addon: &Addon) -> Result<String> {
    let lab = Lab::new(godot, addon)?;
    let mut rows = Vec::new();
    for (link, proxy) in [
        ("ENet, direct", None),
        ("ENet, proxy: 100 ms ±10%, 2% loss", Some(Duration::from_millis(100))),
    ] {
        let game = Game { transport: Transport::Enet, players: 2, proxy, seconds: SECONDS };
        let recordings = game.play(&lab)?;
        let (host, client) = (&recordings[0], &recordings[1]);
        let from = client.start() + SETTLING_TIME;
        let clock = client.clock_error(host, from)?;
        let gaps = [client.gap(host, &host.car(), from)?, host.gap(client, &client.car(), from)?];
        let verdict = if clock.mean <= CLOCK_TARGET { "met" } else { "MISSED" };
        rows.push(vec![
            link.to_owned(),
            format!("{:.1}", clock.mean * 1e3),
            format!("{:.1}", clock.largest * 1e3),
            format!("≤ {:.0}: {verdict}", CLOCK_TARGET * 1e3),
            format!("{:.3} / {:.3}", gaps[0].mean, gaps[1].mean),
            format!("{:.2} / {:.2}", gaps[0].largest, gaps[1].largest),
            (host.stalls(from) + client.stalls(from)).to_string(),
        ]);
    }
    let header = [
        "Link",
        "Mean clock error, ms",
        "Largest, ms",
        "Target, ms",
        "Mean gap on client / host, m",
        "Largest gap, m",
        "Stalls",
    ];
    Ok(table("Between two processes, on Jolt, from 2 s after joining", &header, rows))
}
