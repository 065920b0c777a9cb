//! Ten thousand seat changes on a bad link, with clients coming and going, and in a mesh hosts too.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vehicle_replica_core::model::{Event, Handle, LocalTime, NOBODY, PeerId, Pose};

use crate::fixture::{Game, HOST, Tap};

const CARS: usize = 16;
const CLIENTS: usize = 4;
/// Each peer signs its snapshots with their height: this much for each step of its id.
const SIGNATURE: f64 = 0.04;
/// Epochs wrap, but never within this many seconds here.
const EPOCH_LIFE: f64 = 1.0;
/// Seconds in which a new host's ledger arrives. Until then a peer goes by the epochs of the last.
const HANDOVER_TIME: f64 = 2.0;

struct Simulation {
    game: Game,
    random: Pcg64Mcg,
    is_mesh: bool,
    cars: Vec<Handle>,
    next_id: PeerId,
    /// The peers that have gone, each with one that has yet to notice and when it will.
    unnoticed: Vec<(PeerId, PeerId, f64)>,
    lost_hosts: usize,
    /// By host, car and epoch: whose snapshot any peer has last used, and its time.
    authors: HashMap<(PeerId, Handle, u8), (PeerId, f64)>,
    /// By peer and car: the authority that the peer's game has last been told of.
    told: HashMap<(PeerId, Handle), PeerId>,
    /// By peer: until when it may hold the ledger of a host before its present one.
    unsettled_until: HashMap<PeerId, f64>,
    changes: usize,
    snapshots: usize,
}

impl Simulation {
    fn new(seed: u64, is_mesh: bool) -> Self {
        let mut game = Game::empty(0.15, seed, is_mesh);
        let link = &mut game.link.conditions;
        (link.loss, link.duplication, link.reordering) = (0.1, 0.02, 0.05);
        let mut simulation = Self {
            game,
            random: Pcg64Mcg::seed_from_u64(seed),
            is_mesh,
            cars: Vec::new(),
            next_id: HOST,
            unnoticed: Vec::new(),
            lost_hosts: 0,
            authors: HashMap::new(),
            told: HashMap::new(),
            unsettled_until: HashMap::new(),
            changes: 0,
            snapshots: 0,
        };
        (0..=CLIENTS).for_each(|_| simulation.join());
        simulation
    }

    fn join(&mut self) {
        let id = self.next_id;
        self.next_id += 1;
        let machine = self.game.join(id, 60.0);
        (machine.altitude, machine.tap) = (f64::from(id) * SIGNATURE, Some(Tap::default()));
        machine.session.configure_peer(|it| it.rules.seats.keep_authority = 0.5);
        machine.session.configure_peer(|it| it.rules.seats.keep_seat = 2.0);
        let add = |car: usize| machine.session.add_vehicle(&car.to_string(), HOST).unwrap();
        self.cars = (0..CARS).map(add).collect();
        machine.poses.extend(self.cars.iter().map(|car| (*car, Pose::default())));
        let key = format!("player {}", self.random.random_range(0..CLIENTS));
        if let Some(host) = self.host().map(|host| self.game.peer(host)) {
            host.session.as_host(host.local, |host| host.set_player_key(id, &key)).unwrap();
        }
    }

    fn host(&self) -> Option<PeerId> {
        let mut machines = self.game.machines.iter();
        machines.find(|(_, it)| it.session.is_host() && !it.session.is_offline()).map(|it| *it.0)
    }

    /// The others notice at times of their own, as their transports give up.
    fn replace(&mut self, gone: PeerId) {
        self.game.machines.remove(&gone);
        self.game.link.remove(gone);
        for id in self.game.machines.keys() {
            self.unnoticed.push((gone, *id, self.game.now + self.random.random_range(0.0..0.5)));
        }
        self.join();
    }

    fn act(&mut self) {
        let Some(host) = self.host() else { return };
        let ids: Vec<_> = self.game.machines.keys().copied().collect();
        let anyone = ids[self.random.random_range(0..ids.len())];
        let car = self.cars[self.random.random_range(0..CARS)];
        let (driver, now) = (self.game.peer(host).session.driver(car), self.game.peer(host).local);
        // A game whose every peer has only just joined cannot go on.
        let veterans = self.game.machines.values().filter(|it| it.local > LocalTime(4.0)).count();
        match self.random.random_range(0..600) {
            0..3 if anyone != host && veterans > 2 => self.replace(anyone),
            3..5 if self.is_mesh && veterans > 3 => {
                self.lost_hosts += 1;
                self.replace(host);
                if self.random.random_bool(0.5) {
                    // The one that would have taken over.
                    self.replace(*ids.iter().find(|id| **id != host).unwrap());
                }
            }
            5..30 => self.game.peer(host).session.assign_driver(car, anyone, now).unwrap(),
            30..60 => self.game.peer(host).session.assign_authority(car, anyone).unwrap(),
            choice => {
                let leaves = choice < 330 && ids.contains(&driver);
                let machine = self.game.peer(if leaves { driver } else { anyone });
                machine.session.use_seat(car, !leaves, machine.local);
            }
        }
    }

    fn run(&mut self, seconds: f64) {
        self.game.run(seconds);
        for (gone, id, _) in self.unnoticed.extract_if(.., |(.., time)| *time <= self.game.now) {
            self.game
                .machines
                .get_mut(&id)
                .into_iter()
                .for_each(|it| it.session.peer_left(gone, it.local));
        }
        for (id, machine) in &mut self.game.machines {
            for event in machine.events.drain(..) {
                match event {
                    Event::DriverChanged(..) if machine.session.is_host() => self.changes += 1,
                    Event::Authority(car, authority) => _ = self.told.insert((*id, car), authority),
                    Event::HostChanged(..) => {
                        _ = self.unsettled_until.insert(*id, self.game.now + HANDOVER_TIME)
                    }
                    Event::Problem(..) | Event::Violation { .. } => panic!("{event:?} on {id}"),
                    _ => {}
                }
            }
            for (car, record) in std::mem::take(&mut machine.tap.get_or_insert_default().used) {
                let author =
                    (record.snapshot().motion.pose.position.y / SIGNATURE).round() as PeerId;
                let time = record.snapshot().time;
                if self.unsettled_until.get(id).is_none_or(|until| self.game.now > *until)
                    && let Some((other, then)) = self
                        .authors
                        .insert((machine.session.host(), car, record.epoch), (author, time))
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
        let host_id = self.host().expect("there is a host");
        assert!(self.game.machines.values().all(|it| it.session.host() == host_id));
        let host = &self.game.machines[&host_id].session;
        for &car in &self.cars {
            let authority = self.told[&(host_id, car)];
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
        (0..50).for_each(|_| simulation.run(0.1));
        simulation.assert_agreement();
    }
    assert!(simulation.snapshots > 100_000 && simulation.next_id > 40);
    assert!(!is_mesh || simulation.lost_hosts >= 20, "{} hosts", simulation.lost_hosts);
}

#[test]
fn an_epoch_has_one_authority_and_all_end_in_agreement_through_a_host() {
    simulate(1, false);
}

#[test]
fn an_epoch_has_one_authority_and_all_end_in_agreement_in_a_mesh_that_loses_hosts() {
    simulate(2, true);
}
