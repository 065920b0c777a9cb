//! Which contacts are crashes. Ground, kerbs, resting loads and light props are not.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::model::{Contact, Obstruction, Profile, Reading, Touch, UPRIGHT};
use crate::vehicle::publishing::Upright;

/// Further blows from the same body within this many seconds belong to the same impact.
const SAME_IMPACT: f64 = 0.25;
/// A contact that changes the velocity by more than this in one step, in metres a second, is a
/// jolt.
const JOLT: f64 = 0.5;

/// Sorts one body's contacts, step by step.
#[derive(Debug, Default)]
pub struct ContactSense {
    /// The time and the velocity of the last step.
    last: Option<(f64, DVec3)>,
    upright: Upright,
    /// The bodies that it has just crashed into, and when.
    recent: ArrayVec<(u64, f64), 8>,
}

impl ContactSense {
    /// The axis that the body steers about.
    pub fn up(&self) -> DVec3 {
        self.upright.up()
    }

    /// Sorts the contacts of the step that ended at `time`.
    pub fn feel(&mut self, reading: &Reading, profile: &Profile, time: f64) -> Touch {
        let velocity = reading.motion.velocity.linear;
        let (then, before) = self.last.replace((time, velocity)).unwrap_or((time, velocity));
        let change = velocity - before;
        self.upright.feel(reading, change, time - then);
        let up = self.up();

        let mut touch = Touch::default();
        for contact in reading.contacts {
            let sideways = contact.normal.dot(up).abs() < UPRIGHT;
            let hard = contact.closing_speed >= profile.impact_speed;
            touch.knocked |= sideways || contact.closing_speed > JOLT;
            let crashed = match contact.kind {
                Obstruction::Loose { mass } if mass < reading.mass * profile.prop_mass_share => {
                    continue;
                }
                Obstruction::Fixed if sideways => {
                    touch.wall = Some(contact.normal);
                    // A kerb is met as fast as a wall, but does not stop the body.
                    hard && change.reject_from_normalized(up).dot(contact.normal)
                        >= profile.impact_speed * 0.5
                }
                Obstruction::Loose { .. } | Obstruction::Vehicle if sideways || hard => {
                    touch.pressing = true;
                    hard
                }
                kind => {
                    touch.stacked |= kind == Obstruction::Vehicle;
                    touch.jolted |= hard && change.dot(contact.normal) > profile.impact_speed;
                    continue;
                }
            };
            touch.jolted |= crashed || change.length() > JOLT;
            if crashed {
                self.note(contact, time, &mut touch);
            }
        }
        touch
    }

    /// Notes a blow from the body with this id at `time`, and returns whether that begins an impact.
    pub fn is_new(&mut self, other: u64, time: f64) -> bool {
        self.recent.retain(|(_, when)| time - *when < SAME_IMPACT);
        self.recent.iter().all(|(it, _)| *it != other)
            && self.recent.try_push((other, time)).is_ok()
    }

    fn note(&mut self, contact: &Contact, time: f64, touch: &mut Touch) {
        if let Some(same) = touch.impacts.iter_mut().find(|same| same.other == contact.other) {
            if contact.closing_speed > same.closing_speed {
                *same = *contact;
            }
        } else if !touch.impacts.is_full() && self.is_new(contact.other, time) {
            touch.impacts.push(*contact);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A 1,200 kg car at 20 m/s along x meets something and loses `slowed` of its speed.
    fn meet(kind: Obstruction, normal: DVec3, closing_speed: f64, slowed: f64) -> [Touch; 2] {
        let mut sense = ContactSense::default();
        let mut reading = Reading { mass: 1200.0, ..Reading::default() };
        reading.motion.velocity.linear.x = 20.0;
        sense.feel(&reading, &Profile::default(), 0.0);
        let contacts =
            [Contact { other: 7, kind, position: DVec3::ZERO, normal, closing_speed }; 4];
        reading.contacts = &contacts;
        reading.motion.velocity.linear.x -= slowed;
        [0.02, 0.04].map(|time| sense.feel(&reading, &Profile::default(), time))
    }

    #[test]
    fn a_crash_is_one_impact_however_many_points_and_ticks_it_takes() {
        for kind in [Obstruction::Vehicle, Obstruction::Fixed, Obstruction::Loose { mass: 500.0 }] {
            let touches = meet(kind, DVec3::NEG_X, 20.0, 10.0);
            assert_eq!(touches.map(|touch| touch.impacts.len()), [1, 0]);
        }
    }

    #[test]
    fn ground_kerbs_loads_and_props_are_no_crashes() {
        for [touch, _] in [
            meet(Obstruction::Fixed, DVec3::Y, 8.0, 1.0),
            meet(Obstruction::Fixed, DVec3::NEG_X, 20.0, 0.2),
            meet(Obstruction::Loose { mass: 800.0 }, DVec3::NEG_Y, 0.1, 0.0),
            meet(Obstruction::Loose { mass: 5.0 }, DVec3::NEG_X, 20.0, 0.1),
        ] {
            assert!(touch.impacts.is_empty() && !touch.pressing);
        }
    }

    #[test]
    fn a_gentle_push_presses_without_an_impact() {
        let [touch, _] = meet(Obstruction::Vehicle, DVec3::NEG_X, 0.3, 0.1);
        assert!(touch.pressing && touch.impacts.is_empty());
    }
}
