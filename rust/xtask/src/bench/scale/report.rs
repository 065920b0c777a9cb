//! The figures at scale against their targets.

use super::times::{Cost, PACK, Times};
use super::{InCore, Methods, Traffic};
use crate::bench::tables;

/// Two steps of a 32-bit float at 20 km, in metres.
const FLOAT_LOSS: f64 = 0.004;
/// How far a body goes at 400 m/s in the 3 ms that the clock may be off.
const CLOCK_LOSS: f64 = 1.2;
/// The mean gap that is allowed at a round trip of 100 ms.
const GAP: f64 = 0.15;

const NOTES: &str = "
A snapshot's bytes are what further cars in a slalom add to the link. Times are real ones, over the
same bodies with no replication, and include the simulated link. Each method runs in a process of its
own, and they take turns a few ticks at a time. The core's figures leave out
the nodes. Far out, the gap may grow by two steps of a float; at 400 m/s, it may be the clock's 3 ms.
";

#[derive(Default)]
struct Rows(Vec<Vec<String>>);

pub(super) fn table(traffic: &Methods<Traffic>, times: &Times, core: &InCore) -> String {
    let mut rows = Rows::default();
    rows.bytes(traffic);
    rows.cpu(times);
    rows.pack(times);
    rows.server(times);
    rows.memory(core);
    rows.precision(traffic, core);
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
        add("Snapshot without wheels, bytes", |it| it.bare, 15.0);
        add("Snapshot with four wheels and controls, bytes", |it| it.wheeled, 21.0);
        add("Each of 50 parked cars, bytes/s", |it| it.parked, 30.0);
    }

    fn cpu(&mut self, times: &Times) {
        let Times { moving, parked, many, few, sizes, .. } = times;
        let (cars, many_cars) = (sizes.cars, sizes.many_cars());
        let per_car = |cost: &Cost| cost.added / f64::from(cars);
        let name = format!("{cars} cars: CPU added per car and tick, µs");
        self.add(&name, 2, per_car(&moving.default), Some(per_car(&moving.synchronizer)), None);
        let name = format!("{cars} cars: against the synchronizer");
        self.add(&name, 2, moving.default.against(&moving.synchronizer), None, Some(1.0));
        let name = format!(
            "{cars} parked cars, {:.0}% asleep: CPU added per car and tick, µs",
            parked.summary.asleep * 100.0
        );
        self.add(&name, 2, per_car(parked), None, None);
        self.add(
            "A parked car against a moving one",
            3,
            parked.against(&moving.default),
            None,
            Some(0.1),
        );
        let name = format!("Time added by {many_cars} cars against {cars}");
        self.add(&name, 1, many.against(few), None, Some(12.0));
        for (count, cost) in [(cars, &moving.default), (many_cars, many)] {
            let name = format!("{count} cars: snapshots sent and not used, with 2% loss, %");
            self.add(&name, 1, (1.0 - cost.summary.delivered) * 100.0, None, Some(5.0));
        }
    }

    fn pack(&mut self, Times { pack, unrecorded, .. }: &Times) {
        let name = format!("A client in a pack of {PACK}: added to a tick, µs");
        self.add(&name, 0, pack.default.added, Some(pack.synchronizer.added), None);
        let share = (1.0 - unrecorded.against(&pack.default)) * 100.0;
        self.add("The flight recorder's share of that, %", 0, share, None, None);
    }

    fn server(&mut self, Times { server, sizes, .. }: &Times) {
        let mut add = |name, decimals, figure: fn(&Cost) -> f64, limit| {
            let name = format!("Server, {} + {} cars: {name}", sizes.drivers, sizes.ai_cars);
            let theirs = Some(figure(&server.synchronizer));
            self.add(&name, decimals, figure(&server.default), theirs, Some(limit));
        };
        add("added to a tick, ms", 2, |it| it.added / 1000.0, 1.5);
        add("to the mean client, kB/s", 1, |it| it.summary.bytes / 1000.0, 32.0);
        add("gap within 50 m of a driver, m", 3, |it| it.summary.gap, GAP);
    }

    fn memory(&mut self, core: &InCore) {
        let kilobytes = core.bytes_per_replica / 1000.0;
        self.add(
            "Core: memory of a replica with 8 for its past, kB",
            1,
            kilobytes,
            None,
            Some(24.0),
        );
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
