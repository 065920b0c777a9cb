//! The figures at scale against their targets.

use super::{Cpu, Host, InCore, InGodot, Methods, Server, Traffic};
use crate::bench::tables;

/// Two steps of a 32-bit float at 20 km, in metres.
const FLOAT_LOSS: f64 = 0.004;
/// How far a body goes at 400 m/s in the 3 ms that the clock may be off.
const CLOCK_LOSS: f64 = 1.2;
/// The mean gap that is allowed at a round trip of 100 ms.
const GAP: f64 = 0.15;

const NOTES: &str = "
A snapshot's bytes are what further cars in a slalom add to the link. Times are real ones, over the
same moving bodies with no replication, and include the simulated link. The core's figures leave out
the nodes. Far out, the gap may grow by two steps of a float; at 400 m/s, it may be the clock's 3 ms.
";

#[derive(Default)]
struct Rows(Vec<Vec<String>>);

pub(super) fn table(godot: &InGodot, core: &InCore) -> String {
    let mut rows = Rows::default();
    rows.bytes(&godot.traffic);
    rows.cpu(&godot.few, &godot.many);
    rows.server(&godot.server);
    rows.memory(core);
    rows.precision(&godot.traffic, core);
    let header = ["Figure", "Measured", "Synchronizer", "At most", "Verdict"];
    tables::table("Scale, on Jolt at 100 ms", &header, rows.0) + NOTES
}

impl Rows {
    fn add(
        &mut self,
        name: &str,
        decimals: usize,
        measured: f64,
        synchronizer: Option<f64>,
        limit: Option<f64>,
    ) {
        let cell =
            |value: Option<f64>| value.map_or(String::new(), |it| format!("{it:.decimals$}"));
        let verdict = limit.map_or("", |limit| if measured <= limit { "met" } else { "MISSED" });
        let cells = [cell(Some(measured)), cell(synchronizer), cell(limit)];
        self.0.push([&[name.to_owned()][..], &cells, &[verdict.to_owned()]].concat());
    }

    fn bytes(&mut self, Methods { default, synchronizer }: &Methods<Traffic>) {
        let mut add = |name, figure: fn(&Traffic) -> f64, limit| {
            self.add(name, 1, figure(default), Some(figure(synchronizer)), Some(limit));
        };
        add("Snapshot without wheels, bytes", |it| it.bare, 28.0);
        add("Snapshot with four wheels and controls, bytes", |it| it.wheeled, 44.0);
        add("Each of 50 parked cars, bytes/s", |it| it.parked, 30.0);
    }

    fn cpu(&mut self, few: &Cpu, many: &Cpu) {
        for (cpu, has_target) in [(few, true), (many, false)] {
            let added = |time: f64| (time - cpu.none) / cpu.cars;
            let theirs = cpu.synchronizer.map(added);
            let limit = theirs.filter(|_| has_target).map(|theirs| theirs / 4.0);
            let name = format!("{} cars: CPU added per car and tick, µs", cpu.cars);
            self.add(&name, 2, added(cpu.default), theirs, limit);
            let name = format!("{} cars: snapshots delivered, % of 20 a second", cpu.cars);
            self.add(&name, 0, cpu.delivered * 100.0, None, None);
        }
        // If noise hides what the addon adds, there is no ratio, and so no pass.
        let added = |cpu: &Cpu| Some(cpu.default - cpu.none).filter(|added| *added > 0.0);
        let ratio = added(many).zip(added(few)).map_or(f64::NAN, |(many, few)| many / few);
        let name = format!("Time added by {} cars against {}", many.cars, few.cars);
        self.add(&name, 1, ratio, None, Some(12.0));
    }

    fn server(&mut self, server: &Server) {
        let mut add = |name, decimals, figure: &dyn Fn(&Host) -> f64, limit| {
            let name = format!("Server, {} + {} cars: {name}", server.drivers, server.ai_cars);
            let theirs = Some(figure(&server.synchronizer));
            self.add(&name, decimals, figure(&server.default), theirs, Some(limit));
        };
        add("added to a tick, ms", 2, &|host| (host.time - server.none.time) / 1000.0, 2.0);
        add("to the mean client, kB/s", 1, &|host| host.bytes / 1000.0, 32.0);
        add("gap within 50 m of a driver, m", 3, &|host| host.gap, GAP);
    }

    fn memory(&mut self, core: &InCore) {
        let kilobytes = core.bytes_per_replica / 1000.0;
        self.add("Core: memory of a replica, kB", 1, kilobytes, None, Some(16.0));
        for (cars, bytes) in [8, 100].into_iter().zip(core.recorder) {
            let name = format!("Core: the flight recorder's memory with {cars} cars, MB");
            self.add(&name, 1, bytes / 1e6, None, None);
        }
        let name = format!("Core: growth in {} minutes with 8 cars, bytes", core.minutes);
        self.add(&name, 0, core.growth, None, Some(0.0));
        self.add("Core: allocations in that time", 0, core.allocations, None, Some(0.0));
    }

    fn precision(&mut self, Methods { default, synchronizer }: &Methods<Traffic>, core: &InCore) {
        let mut add = |name, figure: fn(&Traffic) -> f64, limit| {
            self.add(name, 3, figure(default), Some(figure(synchronizer)), limit);
        };
        add("Gap at the origin, m", |it| it.near, None);
        add("Gap 20 km out, m", |it| it.far, Some(default.near + FLOAT_LOSS));
        add("Gap at 400 m/s in a 4 g turn, m", |it| it.fast, Some(CLOCK_LOSS));
        self.add("Core: gap on a new host, m", 3, core.fresh_gap, None, None);
        let limit = Some(core.fresh_gap + 0.001);
        self.add("Core: gap after 30 days of uptime, m", 3, core.aged_gap, None, limit);
    }
}
