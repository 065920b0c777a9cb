//! Whether a drive's rows fit together. The tuner plays the velocities, so one whose velocities are not
//! those of its poses would tune for a vehicle that never was.

use anyhow::{Result, bail, ensure};
use vehicle_replica_core::glam::DVec3;

use super::Sample;

/// Rows that are this many seconds apart, and this many times as far as is usual, have a hole between them.
const HOLE_TIME: f64 = 2.0;
const HOLE_FACTOR: f64 = 5.0;
/// Poses and velocities are compared over stretches of this many seconds, which evens out their rounding.
const STRETCH_TIME: f64 = 0.5;
/// A shorter stretch than this many metres, or radians, says nothing.
const LEAST_MOVE: f64 = 1.0;
const LEAST_TURN: f64 = 0.15;
/// The two disagree in a stretch if they differ by this share. In this share of stretches they may, as at a
/// respawn or a crash.
const TOLERANCE: f64 = 0.25;
const MOST_WRONG: f64 = 0.25;
/// A drive has Z for up if more than the first share of its way is along Y, and less than the second along Z.
const ALONG_Y: f64 = 0.35;
const ALONG_Z: f64 = 0.25;

/// How far a vehicle has moved or turned in a stretch of its drive.
#[derive(Clone, Copy, Default)]
struct Stretch {
    by_poses: DVec3,
    by_velocities: DVec3,
    /// The first of those in the vehicle's own axes.
    in_own_axes: DVec3,
}

/// Fails at the first hole in which the vehicle has been under way.
pub(super) fn check_holes(samples: &[Sample]) -> Result<()> {
    let length = |pair: &[Sample]| pair[1].time - pair[0].time;
    let usual = median(samples.windows(2).map(length).collect());
    let is_under_way = |pair: &[Sample]| {
        pair[0].pose.position.distance(pair[1].pose.position) > LEAST_MOVE
            || pair.iter().any(|it| it.velocity.is_some_and(|it| it.length() > LEAST_MOVE))
    };
    let longest = HOLE_TIME.max(usual * HOLE_FACTOR);
    match samples.windows(2).find(|pair| length(pair) > longest && is_under_way(pair)) {
        None => Ok(()),
        Some(pair) => bail!(
            "in row {}, t jumps by {:.1} s while the vehicle is under way. Cut the drive there, and give each part as a file",
            pair[1].row,
            length(pair)
        ),
    }
}

pub(super) fn check_up(samples: &[Sample]) -> Result<()> {
    let stretches = stretches(samples, |_| Some(DVec3::ZERO), false);
    let way: f64 = stretches.iter().map(|it| it.by_poses.length()).sum();
    let share = stretches.iter().map(|it| it.by_poses.abs()).sum::<DVec3>() / way;
    ensure!(
        !(share.y > ALONG_Y && share.z < ALONG_Z),
        "it moves far along py and hardly along pz, so its up seems to be Z. Godot's is Y: write each (x, y, z) as (x, z, -y), in the quaternion and the velocities too"
    );
    Ok(())
}

pub(super) fn check_velocities(samples: &[Sample]) -> Result<()> {
    if let Some(cause) = mismatch(stretches(samples, |it| it.velocity, false), "m/s") {
        bail!("vx, vy and vz do not fit the positions: {cause}, or leave the three columns out");
    }
    if let Some(cause) = mismatch(stretches(samples, |it| it.spin, true), "rad/s") {
        bail!("wx, wy and wz do not fit the rotations: {cause}, or leave the three columns out");
    }
    Ok(())
}

/// Those in which the vehicle has moved, or with `is_angular` turned. None if the file lacks the `velocity`.
fn stretches(
    samples: &[Sample],
    velocity: impl Fn(&Sample) -> Option<DVec3>,
    is_angular: bool,
) -> Vec<Stretch> {
    let (mut all, mut open, mut seconds) = (Vec::new(), Stretch::default(), 0.0);
    let least = if is_angular { LEAST_TURN } else { LEAST_MOVE };
    for (from, to) in samples.iter().zip(&samples[1..]) {
        let Some((first, second)) = velocity(from).zip(velocity(to)) else { break };
        let (step, moved) = (to.time - from.time, to.pose.offset_from(&from.pose));
        let moved = if is_angular { moved.angular } else { moved.linear };
        open.by_poses += moved;
        open.by_velocities += first.midpoint(second) * step;
        open.in_own_axes += from.pose.rotation.inverse() * moved;
        seconds += step;
        if seconds >= STRETCH_TIME {
            if open.by_poses.length().max(open.by_velocities.length()) > least {
                all.push(open);
            }
            (open, seconds) = Default::default();
        }
    }
    all
}

/// What is wrong with velocities in this `unit`, with the fix, unless they agree with the poses.
fn mismatch(stretches: Vec<Stretch>, unit: &str) -> Option<String> {
    let agree = |pair: fn(&Stretch) -> [DVec3; 2]| {
        let is_wrong = |[one, two]: &[DVec3; 2]| {
            one.distance(*two) > TOLERANCE * one.length().max(two.length())
        };
        // One odd stretch is no pattern, however few there are.
        let allowed = (stretches.len() as f64 * MOST_WRONG).max(1.0);
        stretches.iter().map(pair).filter(is_wrong).count() as f64 <= allowed
    };
    if agree(|it| [it.by_poses, it.by_velocities]) {
        return None;
    }
    let ratio = |it: &Stretch| it.by_velocities.length() / it.by_poses.length();
    let ratio = median(stretches.iter().map(ratio).collect());
    Some(if (ratio - 1.0).abs() > TOLERANCE {
        format!(
            "they are {ratio:.2} times as large. Give them in {unit}, with positions in metres and t in seconds"
        )
    } else if agree(|it| [it.in_own_axes.abs(), it.by_velocities.abs()]) {
        "they are in the vehicle's own axes. Give them in the world's".into()
    } else {
        "they point another way. Give them in the same axes as those".into()
    })
}

/// The lower of two that are in the middle.
fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use vehicle_replica_core::glam::{DQuat, DVec3};

    use crate::drive::parse;

    /// A row: its time, position, rotation, velocity and angular velocity.
    type Row = (f64, DVec3, DQuat, DVec3, DVec3);

    /// What is wrong with 40 s round a hilly circle at 20 m/s, once each row has been through `change`.
    fn problem(change: impl Fn(Row) -> Option<Row>) -> String {
        let rows = (0..800).filter_map(|index| {
            let time = f64::from(index) / 20.0;
            let turn = DQuat::from_rotation_y(time * 0.4);
            let position = turn * DVec3::X * 50.0 + DVec3::Y * 2.0 * time.sin();
            let velocity = turn * DVec3::NEG_Z * 20.0 + DVec3::Y * 2.0 * time.cos();
            let (t, p, q, v, w) = change((time, position, turn, velocity, DVec3::Y * 0.4))?;
            let cells = [t, p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z];
            Some(cells.map(|it| format!("{it:.2}")).join(",") + "\n")
        });
        let text = format!("t,px,py,pz,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n{}", String::from_iter(rows));
        parse(&text).err().map(|it| it.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_rounded_drive_passes_with_a_respawn_or_a_standstill() {
        assert_eq!(problem(Some), "");
        let respawned =
            |(t, p, q, v, w): Row| Some((t, p + DVec3::X * 80.0 * (t / 15.0).floor(), q, v, w));
        assert_eq!(problem(respawned), "");
        let waiting = |(t, p, q, v, w): Row| match t {
            0.0 => Some((-20.0, p, q, DVec3::ZERO, DVec3::ZERO)),
            0.05 => Some((t, p.with_z(0.0), q, DVec3::ZERO, DVec3::ZERO)),
            _ => Some((t, p, q, v, w)),
        };
        assert_eq!(problem(waiting), "");
    }

    #[test]
    fn each_misfit_is_named() {
        let z_up = DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
        let mirrored = DVec3::new(1.0, 1.0, -1.0);
        for (problem, cause) in [
            (problem(|(t, p, q, v, w)| Some((t, p, q, q.inverse() * v * mirrored, w))), "own axes"),
            (problem(|(t, p, q, v, w)| Some((t, p, q, v * 3.6, w))), "3.60 times as large"),
            (problem(|(t, p, q, v, w)| Some((t, p, q, v * mirrored, w))), "point another way"),
            (problem(|(t, p, q, v, w)| Some((t, p, q, v, w * 57.3))), "in rad/s"),
            (
                problem(|(t, p, q, v, w)| Some((t, z_up * p, z_up * q, z_up * v, z_up * w))),
                "its up seems to be Z",
            ),
            (
                problem(|row| Some(row).filter(|it| !(10.0..30.0).contains(&it.0))),
                "in row 202, t jumps by 20.1 s",
            ),
        ] {
            assert!(problem.contains(cause), "no {cause:?} in {problem:?}");
        }
    }
}
