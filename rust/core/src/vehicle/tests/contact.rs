use glam::DVec3;

use crate::model::{Hull, Outlook, Profile, Snapshot, Touch, Twist, WorldTime};
use crate::vehicle::contact::HandOver;
use crate::vehicle::reconcile::Effect;
use crate::vehicle::tick::{Knowledge, Tick};

/// At `time`, with a snapshot from `known`.
fn knowledge(time: f64, known: f64, impacts: u8) -> Knowledge {
    Knowledge {
        time: WorldTime(time),
        known: Snapshot { time: known, impacts, ..Snapshot::default() },
        known_until: WorldTime(known),
        lag: time - known,
        leeway: 0.0,
        swerving: 0.0,
        is_new: false,
        is_driven_here: false,
    }
}

/// Has it feel a step of 10 ms that adds this `speed`, and returns the trust.
fn feel(hand_over: &mut HandOver, speed: f64, pressing: bool, knowledge: &Knowledge) -> f64 {
    let (profile, hull) = (&Profile { ramp_time: 0.6, ..Profile::default() }, &Hull::default());
    let outlook = Outlook::default();
    let tick = Tick {
        now: knowledge.time,
        lead: 0.0,
        step: 0.01,
        profile,
        outlook,
        hull,
        neighbours: &[],
    };
    let effect =
        Effect { gained: Twist { linear: DVec3::X * speed, ..Twist::ZERO }, ..Effect::default() };
    hand_over.feel(
        &effect,
        &Touch { pressing, ..Touch::default() },
        &[],
        DVec3::Y,
        knowledge,
        &tick,
    );
    hand_over.advance(knowledge, &tick).across
}

/// The trust each 10 ms, for a blow of `strength` at 0 s and a touch until `parted`.
fn trusts(strength: f64, parted: f64, known_until: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut hand_over = HandOver::default();
    let trust = |index| {
        let (time, speed) = (f64::from(index) / 100.0, if index == 0 { strength } else { 0.0 });
        feel(&mut hand_over, speed, time < parted, &knowledge(time, known_until(time), 0))
    };
    (0..300).map(trust).collect()
}

fn held_for(trusts: &[f64]) -> usize {
    trusts.iter().take_while(|trust| **trust == 1.0).count()
}

#[test]
fn it_holds_until_news_of_the_blow_and_rubbing_does_not_renew_that() {
    let trusts = trusts(10.0, 2.0, |time| time - 0.3);
    assert_eq!(held_for(&trusts), 33);
    assert_eq!((trusts[150], trusts[250]), (0.8, 0.0));
}

#[test]
fn the_ramp_is_as_long_as_the_blow_was_hard() {
    let ramp = |strength| trusts(strength, 0.0, |time| time).partition_point(|it| *it > 1e-9);
    assert_eq!((ramp(10.0), ramp(2.0)), (70, 40));
}

#[test]
fn the_hold_ends_at_its_limit_in_silence() {
    assert_eq!(held_for(&trusts(10.0, 0.0, |_| -0.1)), 103);
}

#[test]
fn a_snapshot_from_near_the_blow_is_used_only_if_it_is_known_to_have_that_or_not() {
    let is_held_back = |known, impacts| {
        let mut hand_over = HandOver::default();
        feel(&mut hand_over, 10.0, false, &knowledge(0.0, -0.3, 0));
        hand_over.holds_back(&knowledge(0.3, known, impacts), &Profile::default())
    };
    assert!(!is_held_back(-0.05, 0), "before it");
    assert!(is_held_back(0.05, 0), "the authority's may be yet to come");
    assert!(!is_held_back(0.05, 1), "it has come");
    assert!(!is_held_back(0.15, 0), "there was none");
}
