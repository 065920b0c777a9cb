use glam::DVec3;

use super::road::{GRAVITY, STEP};
use crate::model::{
    Activity, Hull, Motion, Outlook, Profile, Reading, SharedTime, Snapshot, Steering, Touch,
    Values, WorldTime,
};
use crate::vehicle::{Pilot, Replica, Tick};

fn steer(replica: &mut Replica, time: f64, touch: &Touch, is_free: bool) -> Steering {
    let (profile, hull, outlook) = (&Profile::default(), &Hull::default(), Outlook::default());
    let tick = Tick {
        now: WorldTime(time),
        lead: 0.0,
        step: STEP,
        profile,
        outlook,
        hull,
        neighbours: &[],
    };
    replica.steer(&Reading { is_asleep: true, ..Reading::default() }, touch, &tick, |_| is_free)
}

/// How a body that stands at the origin is steered for a second, when its authority is at rest `away` along x.
fn steerings(away: f64, touch: &Touch, is_free: bool) -> Vec<Steering> {
    let mut replica = Replica::taking_over_from(None);
    let mut snapshot = Snapshot { activity: Activity::Resting, ..Snapshot::default() };
    snapshot.motion.pose.position.x = away;
    replica.receive(&snapshot, &Values::default(), SharedTime(0.0));
    (1..60).map(|index| steer(&mut replica, f64::from(index) * STEP, touch, is_free)).collect()
}

#[test]
fn a_lost_replica_teleports_only_to_a_free_place() {
    let jumps = |is_free| {
        steerings(30.0, &Touch::default(), is_free).iter().any(|it| matches!(it, Steering::Jump(_)))
    };
    assert_eq!((jumps(true), jumps(false)), (true, false));
}

#[test]
fn a_replica_sleeps_against_a_wall_rather_than_push_it() {
    let wall = |normal| Touch { wall: Some(normal), ..Touch::default() };
    assert_eq!(steerings(0.6, &wall(DVec3::NEG_X), true)[58], Steering::Sleep);
    assert!(matches!(steerings(0.6, &wall(DVec3::X), true)[58], Steering::Shift(_)));
}

#[test]
fn a_falling_body_first_appears_no_lower_than_its_snapshot() {
    let mut replica = Replica::default();
    replica.set_pilot(Pilot::Local);
    let snapshot = Snapshot { acceleration: GRAVITY, ..Snapshot::default() };
    replica.receive(&snapshot, &Values::default(), SharedTime(0.5));
    let Steering::Jump(Motion { pose, .. }) = steer(&mut replica, 0.5, &Touch::default(), true)
    else {
        panic!("it has not been placed");
    };
    approx::assert_abs_diff_eq!(pose.position.y, 0.0, epsilon = 1e-9);
}
