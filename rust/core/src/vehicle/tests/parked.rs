//! A fleet with no network and no ledger.

use glam::DVec3;

use crate::model::{
    Activity, Events, Handle, LocalTime, Moment, Reading, SharedTime, Snapshot, Steering, Values,
    WorldTime,
};
use crate::vehicle::Fleet;

const STEP: f64 = 1.0 / 60.0;
const CAR: Handle = Handle(0);

/// One car that stands at the origin.
struct Park {
    fleet: Fleet,
    now: Moment,
    body: Reading<'static>,
}

impl Park {
    fn new(is_own: bool) -> Self {
        let body = Reading { gravity: DVec3::NEG_Y * 9.8, is_asleep: true, ..Reading::default() };
        let mut park = Self { fleet: Fleet::default(), now: Moment::default(), body };
        park.fleet.add(CAR);
        let resting = Snapshot { activity: Activity::Resting, ..Snapshot::default() };
        park.fleet.wake(CAR).list(0, is_own, None, Some((resting, &Values::default())));
        park.run(2.0);
        park
    }

    /// Steps the body as the engine would, and gives the steerings and the number of snapshots.
    fn run(&mut self, seconds: f64) -> (Vec<Steering>, usize) {
        let (mut steerings, mut sent) = (Vec::new(), 0);
        for _ in 0..(seconds / STEP).round() as u32 {
            let time = self.now.local.0 + STEP;
            let (local, shared, world) = (LocalTime(time), SharedTime(time), WorldTime(time));
            self.now = Moment { local, shared, world, step: STEP, ..self.now };
            self.fleet.tick(&self.now, true);
            if !self.body.is_asleep || self.fleet.next_visit(0, local).is_some() {
                steerings
                    .push(self.fleet.step(CAR, &self.body, &self.now, &mut Events::default()).0);
                self.fleet.visit(CAR);
            }
            self.fleet.publish(&self.now, |_, _, _, _| sent += 1);
        }
        (steerings, sent)
    }
}

#[test]
fn a_sleeping_car_is_stepped_twice_a_second_and_keeps_its_heartbeat() {
    let (steps, sent) = Park::new(true).run(15.0);
    assert_eq!((steps.len(), sent), (30, 10));
    assert_eq!(Park::new(false).run(15.0).0, [Steering::Sleep; 30]);
}

#[test]
fn a_snapshot_wakes_a_dozing_replica_in_the_next_tick() {
    let mut park = Park::new(false);
    park.run(0.1);
    let mut away = Snapshot { time: park.now.world.0, ..Snapshot::default() };
    away.motion.velocity.linear.x = 5.0;
    park.fleet.receive(CAR, &away, &Values::default(), 0, &park.now, &mut Events::default());
    assert!(matches!(park.run(STEP).0[..], [Steering::Shift(_)]));
}

#[test]
fn a_blow_that_wakes_a_dozing_replica_is_believed() {
    let mut park = Park::new(false);
    park.run(0.2);
    park.body.is_asleep = false;
    park.body.motion.velocity.linear.x = 6.0;
    for _ in 0..3 {
        park.body.motion.pose.position.x += 6.0 * STEP;
        park.body.motion = park.run(STEP).0[0].outcome(park.body.motion);
    }
    assert!(park.body.motion.velocity.linear.x > 5.0, "{:?}", park.body.motion);
}
