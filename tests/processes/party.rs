//! A game of `puppet.gd` processes, which a test orders about and questions.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xtask::bench::processes::{Process, Sight, Transport, Wiring};

/// The longest wait for anything to happen.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Party {
    /// The first host is player 0. There is a car for each, with the same index.
    pub players: Vec<Player>,
    pub wiring: Wiring,
}

pub struct Player {
    pub id: i32,
    pub process: Process,
}

impl Party {
    /// Returns once everyone drives their own car, and sees all the others do so.
    pub fn start(transport: Transport, players: usize, job: Value) -> Result<Self> {
        Self::start_on(Wiring::new(transport, players, None)?, players, job)
    }

    /// The same as [`Self::start`], with proxies for instance.
    pub fn start_on(wiring: Wiring, players: usize, job: Value) -> Result<Self> {
        let mut party = Self { players: Vec::new(), wiring };
        for _ in 0..players {
            party.add_player(job.clone())?;
        }
        party.settle()?;
        Ok(party)
    }

    /// Starts the next player, and waits until it is in its car.
    pub fn add_player(&mut self, job: Value) -> Result<()> {
        let index = self.players.len();
        let job = self.wiring.job(index, job);
        let process = crate::LAB.start(&format!("player {index}"), "puppet", job, &[])?;
        let mut player = Player { id: 0, process };
        let has_joined = |it: &Sight| index == 0 || it.cars[0].driver != 0;
        player.id = player.until("join", |it| it.id != 0 && has_joined(it))?.id;
        player.order("get_in", json!([index]))?;
        let id = player.id;
        player.until("get in", |it| it.cars[index].driver == id)?;
        self.players.push(player);
        Ok(())
    }

    /// Waits until everyone sees every car driven, and has them watch from then on.
    pub fn settle(&mut self) -> Result<()> {
        self.until("see every car driven", |it| {
            it.cars.iter().all(|car| car.visible && car.driver != 0)
        })?;
        self.order("start_watching", json!([]))
    }

    /// Gives every player the same order.
    pub fn order(&mut self, method: &str, arguments: Value) -> Result<()> {
        self.players.iter_mut().try_for_each(|player| player.order(method, arguments.clone()))
    }

    /// What each player sees once that `holds`.
    pub fn until(&mut self, goal: &str, holds: impl Fn(&Sight) -> bool) -> Result<Vec<Sight>> {
        self.players.iter_mut().map(|player| player.until(goal, &holds)).collect()
    }

    /// What each player sees after at least `seconds` more of the game.
    pub fn play(&mut self, seconds: f64) -> Result<Vec<Sight>> {
        let end = self.players[0].look()?.time + seconds;
        self.players[0].until("play on", |it| it.time >= end)?;
        self.players.iter_mut().map(Player::look).collect()
    }

    /// Stops the clients and then the host. Any error or warning in a log is a failure.
    pub fn stop(self) -> Result<()> {
        self.players.into_iter().rev().try_for_each(|player| player.process.stop().map(drop))
    }
}

impl Player {
    /// Calls a method of `puppet.gd` that returns nothing.
    pub fn order(&mut self, method: &str, arguments: Value) -> Result<()> {
        self.process.call(method, arguments)
    }

    pub fn look(&mut self) -> Result<Sight> {
        self.process.call("look", json!([]))
    }

    /// What it sees once that `holds`. A failure says that it did not `goal`.
    pub fn until(&mut self, goal: &str, holds: impl Fn(&Sight) -> bool) -> Result<Sight> {
        let start = Instant::now();
        loop {
            let sight = self.look().with_context(|| format!("while waiting to {goal}"))?;
            if holds(&sight) {
                return Ok(sight);
            }
            ensure!(
                start.elapsed() < PATIENCE,
                "peer {} did not {goal}. It sees {sight:?}, and its log is:\n{}",
                sight.id,
                self.process.finish()?.log.excerpt()
            );
        }
    }
}
