//! Ten thousand seat changes on a bad link, with clients coming and going.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vehicle_replica_core::model::{Event, HOST, Handle, LocalTime, NOBODY, PeerId, Pose};

use crate::fixture::{Game, Tap};

const CARS: usize = 16;
const CLIENTS: usize = 4;
/// Each peer signs its snapshots with their height: this much for each step of its id.
const SIGNATURE: f64 = 0.04;
/// Epochs wrap, but never within this many seconds here.
const EPOCH_LIFE: f64 = 1.0;

struct Simulation {
    game: Game,
    random: Pcg64Mcg,
    is_mesh: bool,
    cars: Vec<Handle>,
    next_id: PeerId,
    /// By car and epoch: whose snapshot any peer has last used, and its time.
    authors: HashMap<(Handle, u8), (PeerId, f64)>,
    /// By peer and car: the authority that the peer's game has last been told of.
    told: HashMap<(PeerId, Handle), PeerId>,
    changes: usize,
    snapshots: usize,
}

impl Simulation {
    fn new(seed: u64, is_mesh: bool) -> Self {
        let mut game = Game::new(0.15, seed, 0.0);
        let link = &mut game.link.conditions;
        (link.loss, link.duplication, link.reordering) = (0.1, 0.02, 0.05);
        let cars = (0..CARS).map(|car| game.spawn(&car.to_string(), HOST)).collect();
        let host = game.peer(HOST);
        (host.altitude, host.tap) = (SIGNATURE, Some(Tap::default()));
        host.session.configure_peer(|it| it.rules.seats.keep_authority = 0.5);
        host.session.configure_peer(|it| it.rules.seats.keep_seat = 2.0);
        let mut simulation = Self {
            game,
            random: Pcg64Mcg::seed_from_u64(seed),
            is_mesh,
            cars,
            next_id: 2,
            authors: HashMap::new(),
            told: HashMap::new(),
            changes: 0,
            snapshots: 0,
        };
        (0..CLIENTS).for_each(|_| simulation.join());
        simulation
    }

    fn join(&mut self) {
        let id = self.next_id;
        self.next_id += 1;
        let machine = self.game.join(id, 60.0);
        (machine.altitude, machine.tap) = (f64::from(id) * SIGNATURE, Some(Tap::default()));
        for car in 0..CARS {
            let handle = machine.session.add_vehicle(&car.to_string(), HOST).unwrap();
            machine.poses.insert(handle, Pose::default());
        }
        let key = format!("player {}", self.random.random_range(0..CLIENTS));
        self.game
            .peer(HOST)
            .session
            .as_host(LocalTime(0.0), |host| host.set_player_key(id, &key))
            .unwrap();
        if self.is_mesh {
            self.game.mesh();
        }
    }

    fn act(&mut self) {
        let ids: Vec<_> = self.game.machines.keys().copied().collect();
        let anyone = ids[self.random.random_range(0..ids.len())];
        let car = self.cars[self.random.random_range(0..CARS)];
        let (driver, now) = (self.game.peer(HOST).session.driver(car), self.game.peer(HOST).local);
        match self.random.random_range(0..200) {
            0 if anyone != HOST => {
                self.game.leave(anyone);
                self.join();
            }
            1..10 => self.game.peer(HOST).session.assign_driver(car, anyone, now).unwrap(),
            10..20 => self.game.peer(HOST).session.assign_authority(car, anyone).unwrap(),
            choice => {
                let leaves = choice < 110 && driver != NOBODY;
                let machine = self.game.peer(if leaves { driver } else { anyone });
                machine.session.use_seat(car, !leaves, machine.local);
            }
        }
    }

    fn run(&mut self, seconds: f64) {
        self.game.run(seconds);
        for (id, machine) in &mut self.game.machines {
            for event in machine.events.drain(..) {
                match event {
                    Event::DriverChanged(..) if *id == HOST => self.changes += 1,
                    Event::Authority(car, authority) => _ = self.told.insert((*id, car), authority),
                    Event::Problem(..) => panic!("{event:?} on {id}"),
                    _ => {}
                }
            }
            for (car, record) in std::mem::take(&mut machine.tap.get_or_insert_default().used) {
                let author =
                    (record.snapshot().motion.pose.position.y / SIGNATURE).round() as PeerId;
                let time = record.snapshot().time;
                if let Some((other, then)) =
                    self.authors.insert((car, record.epoch), (author, time))
                {
                    assert!(
                        other == author || time - then > EPOCH_LIFE,
                        "{id} took {author}'s snapshot of {car:?} at {time}, in {other}'s epoch"
                    );
                }
                self.snapshots += 1;
            }
        }
    }

    fn assert_agreement(&self) {
        let host = &self.game.machines[&HOST].session;
        for &car in &self.cars {
            let authority = self.told[&(HOST, car)];
            assert!(self.game.machines.contains_key(&authority));
            assert!([NOBODY, authority].contains(&host.driver(car)));
            for (&id, machine) in &self.game.machines {
                assert_eq!(machine.session.driver(car), host.driver(car), "{car:?} on {id}");
                assert_eq!(self.told[&(id, car)], authority, "{car:?} on {id}");
                assert_eq!(
                    machine.session.vehicle(car).is_local(),
                    id == authority,
                    "{car:?} on {id}"
                );
                let gap = self.game.gap(id, car);
                assert!(gap.abs() < 1.0, "{car:?} on {id} is {gap} m off");
            }
        }
    }
}

fn simulate(seed: u64, is_mesh: bool) {
    let mut simulation = Simulation::new(seed, is_mesh);
    // Later changes would mend a disagreement, so there are pauses in which to look for one.
    for changes in (500..=10_000).step_by(500) {
        while simulation.changes < changes {
            simulation.act();
            simulation.run(1.0 / 60.0);
            assert!(simulation.game.now < 1000.0, "only {} changes", simulation.changes);
        }
        simulation.run(5.0);
        simulation.assert_agreement();
    }
    assert!(simulation.snapshots > 100_000 && simulation.next_id > 40);
}

#[test]
fn an_epoch_has_one_authority_and_all_end_in_agreement_through_a_host() {
    simulate(1, false);
}

#[test]
fn an_epoch_has_one_authority_and_all_end_in_agreement_in_a_mesh() {
    simulate(2, true);
}
